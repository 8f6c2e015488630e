#include "textflag.h"

// Both forms of strip take four rows at a time, sixteen inputs a step.
//
//	DI  dst         DX  its stride in bytes
//	SI  a           CX  k              R8  3k
//	R9  ranges      R10 rows left
//	R11 weights     BX  cols           AX  inputs left
//	R12 address to prefetch            R13 its increment

#define ZERO_SUMS \
	VPXOR Y0, Y0, Y0; VPXOR Y1, Y1, Y1; VPXOR Y2, Y2, Y2; VPXOR Y3, Y3, Y3; \
	VPXOR Y4, Y4, Y4; VPXOR Y5, Y5, Y5; VPXOR Y6, Y6, Y6; VPXOR Y7, Y7, Y7

#define PREFETCH \
	PREFETCHT1 (R12); PREFETCHT1 (R12)(R13*1); LEAQ (R12)(R13*2), R12

// FIRST multiplies four inputs by two vectors of weights into the 16-bit sums
// s and t; NEXT adds to them; WIDEN moves them into 32-bit sums.
#define FIRST(input, w0, w1, x, s, t) \
	VPBROADCASTD input, x; VPMADDUBSW w0, x, s; VPMADDUBSW w1, x, t

#define NEXT(input, w0, w1, x, s, t, tmp) \
	VPBROADCASTD input, x; \
	VPMADDUBSW w0, x, tmp; VPADDW tmp, s, s; \
	VPMADDUBSW w1, x, x; VPADDW x, t, t

#define WIDEN(ones, s, t, sum0, sum1) \
	VPMADDWD ones, s, s; VPADDD s, sum0, sum0; \
	VPMADDWD ones, t, t; VPADDD t, sum1, sum1

// STORE writes sum*step*scale + (low*weightSum + bias).
#define STORE(sum, step, low, tmp, col, out) \
	VCVTDQ2PS sum, sum; VMULPS step, sum, sum; \
	VMOVUPS (col+128)(BX), tmp; VFMADD231PS (col+64)(BX), low, tmp; \
	VFMADD231PS (col)(BX), sum, tmp; VMOVUPS tmp, out(DI)

#define ROW_Y(row, sum0, sum1) \
	FIRST(0 row, Y13, Y14, Y8, Y9, Y10); \
	NEXT(4 row, Y12, 96(R11), Y8, Y9, Y10, Y11); \
	NEXT(8 row, 128(R11), 160(R11), Y8, Y9, Y10, Y11); \
	NEXT(12 row, 192(R11), 224(R11), Y8, Y9, Y10, Y11); \
	WIDEN(Y15, Y9, Y10, sum0, sum1)

#define FINISH_Y(sum0, sum1) \
	VBROADCASTSS (R9), Y8; VBROADCASTSS 4(R9), Y9; \
	STORE(sum0, Y8, Y9, Y10, 0, 0); STORE(sum1, Y8, Y9, Y10, 32, 32); \
	ADDQ $8, R9; ADDQ DX, DI

TEXT ·stripAVX2(SB), NOSPLIT, $0-144
	MOVQ dst_base+0(FP), DI
	MOVQ stride+24(FP), DX
	MOVQ a_base+32(FP), SI
	MOVQ ranges_base+56(FP), R9
	MOVQ ranges_len+64(FP), R10
	MOVQ cols_base+104(FP), BX
	MOVQ k+128(FP), CX
	MOVQ prefetch+136(FP), R13
	SHLQ $2, DX
	LEAQ (CX)(CX*2), R8
	MOVQ CX, R12
	SHLQ $4, R12
	ADDQ w_base+80(FP), R12
	VPCMPEQW Y15, Y15, Y15
	VPSRLW $15, Y15, Y15

rows:
	ZERO_SUMS
	MOVQ w_base+80(FP), R11
	MOVQ CX, AX
	PCALIGN $32

step:
	VMOVDQU (R11), Y13
	VMOVDQU 32(R11), Y14
	VMOVDQU 64(R11), Y12
	PREFETCH
	ROW_Y((SI), Y0, Y1)
	ROW_Y((SI)(CX*1), Y2, Y3)
	ROW_Y((SI)(CX*2), Y4, Y5)
	ROW_Y((SI)(R8*1), Y6, Y7)
	ADDQ $16, SI
	ADDQ $256, R11
	SUBQ $16, AX
	JNZ  step

	FINISH_Y(Y0, Y1)
	FINISH_Y(Y2, Y3)
	FINISH_Y(Y4, Y5)
	FINISH_Y(Y6, Y7)
	ADDQ R8, SI
	SUBQ $4, R10
	JNZ  rows
	VZEROUPPER
	RET

#define ROW_Z(row, sum0, sum1) \
	FIRST(0 row, Z16, Z20, Z8, Z9, Z10); \
	NEXT(4 row, Z17, Z21, Z8, Z9, Z10, Z11); \
	NEXT(8 row, Z18, Z22, Z8, Z9, Z10, Z11); \
	NEXT(12 row, Z19, Z23, Z8, Z9, Z10, Z11); \
	WIDEN(Z14, Z9, Z10, sum0, sum1)

#define FINISH_Z(sum0, sum1) \
	VBROADCASTSS (R9), Z8; VBROADCASTSS 4(R9), Z9; \
	STORE(sum0, Z8, Z9, Z10, 0, 0); STORE(sum1, Z8, Z9, Z10, 192, 64); \
	ADDQ $8, R9; ADDQ DX, DI

// stripAVX512 works on two panels, the second 16k bytes after the first.
TEXT ·stripAVX512(SB), NOSPLIT, $0-144
	MOVQ dst_base+0(FP), DI
	MOVQ stride+24(FP), DX
	MOVQ a_base+32(FP), SI
	MOVQ ranges_base+56(FP), R9
	MOVQ ranges_len+64(FP), R10
	MOVQ k+128(FP), CX
	MOVQ prefetch+136(FP), R13
	SHLQ $2, DX
	LEAQ (CX)(CX*2), R8
	MOVQ CX, R12
	SHLQ $5, R12
	ADDQ w_base+80(FP), R12
	MOVL $1, AX
	VPBROADCASTW AX, Z14

rows:
	ZERO_SUMS
	MOVQ w_base+80(FP), R11
	LEAQ (CX)(CX*1), BX
	LEAQ (R11)(BX*8), BX // the second panel, until the sums are done
	MOVQ CX, AX
	PCALIGN $32

step:
	VMOVDQU64 (R11), Z16
	VMOVDQU64 64(R11), Z17
	VMOVDQU64 128(R11), Z18
	VMOVDQU64 192(R11), Z19
	VMOVDQU64 (BX), Z20
	VMOVDQU64 64(BX), Z21
	VMOVDQU64 128(BX), Z22
	VMOVDQU64 192(BX), Z23
	PREFETCH
	ROW_Z((SI), Z0, Z1)
	ROW_Z((SI)(CX*1), Z2, Z3)
	PREFETCH
	ROW_Z((SI)(CX*2), Z4, Z5)
	ROW_Z((SI)(R8*1), Z6, Z7)
	ADDQ $16, SI
	ADDQ $256, R11
	ADDQ $256, BX
	SUBQ $16, AX
	JNZ  step

	MOVQ cols_base+104(FP), BX
	FINISH_Z(Z0, Z1)
	FINISH_Z(Z2, Z3)
	FINISH_Z(Z4, Z5)
	FINISH_Z(Z6, Z7)
	ADDQ R8, SI
	SUBQ $4, R10
	JNZ  rows
	VZEROUPPER
	RET
