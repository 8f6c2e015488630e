//go:build !purego

#include "textflag.h"

// Go's assembler lacks the signed widening instructions. These take register
// numbers, destination last. A name ending in 2 reads the upper halves.
#define SMULL_B(m, n, d)  WORD $(0x0e20c000 | (m)<<16 | (n)<<5 | (d)) // d.8H = n.8B * m.8B
#define SMLAL2_B(m, n, d) WORD $(0x4e208000 | (m)<<16 | (n)<<5 | (d)) // d.8H += n.16B * m.16B
#define SMLAL_H(m, n, d)  WORD $(0x0e608000 | (m)<<16 | (n)<<5 | (d)) // d.4S += n.4H * m.4H
#define SMLAL2_H(m, n, d) WORD $(0x4e608000 | (m)<<16 | (n)<<5 | (d)) // d.4S += n.8H * m.8H
#define SADALP_H(n, d)    WORD $(0x4e606800 | (n)<<5 | (d))           // d.4S += pairs of n.8H
#define SXTL_B(n, d)      WORD $(0x0f08a400 | (n)<<5 | (d))           // d.8H = n.8B
#define SXTL2_B(n, d)     WORD $(0x4f08a400 | (n)<<5 | (d))           // d.8H = n.16B

// func dot8(a, b []int8) int32
//
// Codes lie within ±127, so a pair of products fits an int16.
TEXT ·dot8(SB), NOSPLIT, $0-52
	MOVD a_base+0(FP), R0
	MOVD a_len+8(FP), R2
	MOVD b_base+24(FP), R1
	VEOR V16.B16, V16.B16, V16.B16
	VEOR V17.B16, V17.B16, V17.B16
	LSR  $5, R2
	CBZ  R2, done

loop:
	VLD1.P 32(R0), [V0.B16, V1.B16]
	VLD1.P 32(R1), [V2.B16, V3.B16]
	SMULL_B(2, 0, 4)
	SMLAL2_B(2, 0, 4)
	SMULL_B(3, 1, 5)
	SMLAL2_B(3, 1, 5)
	SADALP_H(4, 16)
	SADALP_H(5, 17)
	SUB    $1, R2
	CBNZ   R2, loop

done:
	VADD  V17.S4, V16.S4, V16.S4
	VADDV V16.S4, V16
	VMOV  V16.S[0], R0
	MOVW  R0, ret+48(FP)
	RET

// func dot16(a []int16, b []int8) int32
TEXT ·dot16(SB), NOSPLIT, $0-52
	MOVD a_base+0(FP), R0
	MOVD a_len+8(FP), R2
	MOVD b_base+24(FP), R1
	VEOR V16.B16, V16.B16, V16.B16
	VEOR V17.B16, V17.B16, V17.B16
	VEOR V18.B16, V18.B16, V18.B16
	VEOR V19.B16, V19.B16, V19.B16
	LSR  $5, R2
	CBZ  R2, done

loop:
	VLD1.P 64(R0), [V0.H8, V1.H8, V2.H8, V3.H8]
	VLD1.P 32(R1), [V20.B16, V21.B16]
	SXTL_B(20, 4)
	SXTL2_B(20, 5)
	SXTL_B(21, 6)
	SXTL2_B(21, 7)
	SMLAL_H(4, 0, 16)
	SMLAL_H(5, 1, 17)
	SMLAL_H(6, 2, 18)
	SMLAL_H(7, 3, 19)
	SMLAL2_H(4, 0, 16)
	SMLAL2_H(5, 1, 17)
	SMLAL2_H(6, 2, 18)
	SMLAL2_H(7, 3, 19)
	SUB    $1, R2
	CBNZ   R2, loop

done:
	VADD  V17.S4, V16.S4, V16.S4
	VADD  V19.S4, V18.S4, V18.S4
	VADD  V18.S4, V16.S4, V16.S4
	VADDV V16.S4, V16
	VMOV  V16.S[0], R0
	MOVW  R0, ret+48(FP)
	RET

// func Prefetch(code []int8, scale *float32)
TEXT ·Prefetch(SB), NOSPLIT, $0-32
	MOVD code_base+0(FP), R0
	MOVD code_len+8(FP), R2
	MOVD scale+24(FP), R1
	PRFM (R1), PLDL1KEEP

loop:
	PRFM (R0), PLDL1KEEP
	ADD  $64, R0
	SUBS $64, R2
	BGT  loop
	RET
