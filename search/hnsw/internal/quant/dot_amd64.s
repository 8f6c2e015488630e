//go:build !purego

#include "textflag.h"

// SUM adds the eight int32 lanes of Y0 into AX.
#define SUM \
	VEXTRACTI128 $1, Y0, X1; \
	VPADDD       X1, X0, X0; \
	VPSHUFD      $0x4e, X0, X1; \
	VPADDD       X1, X0, X0; \
	VPSHUFD      $0xb1, X0, X1; \
	VPADDD       X1, X0, X0; \
	VMOVD        X0, AX; \
	VZEROUPPER

// func dot8(a, b []int8) int32
//
// VPMADDUBSW wants one side unsigned, so a's signs are moved onto b. Codes lie
// within ±127, so a pair of products cannot saturate.
TEXT ·dot8(SB), NOSPLIT, $0-52
	MOVQ     a_base+0(FP), SI
	MOVQ     a_len+8(FP), CX
	MOVQ     b_base+24(FP), DI
	VPXOR    Y0, Y0, Y0
	VPCMPEQW Y4, Y4, Y4
	VPSRLW   $15, Y4, Y4      // sixteen ones
	SHRQ     $5, CX
	JZ       done
	PCALIGN  $32

loop:
	VMOVDQU    (SI), Y1
	VMOVDQU    (DI), Y2
	VPSIGNB    Y1, Y2, Y2
	VPABSB     Y1, Y1
	VPMADDUBSW Y2, Y1, Y1
	VPMADDWD   Y4, Y1, Y1
	VPADDD     Y1, Y0, Y0
	ADDQ       $32, SI
	ADDQ       $32, DI
	DECQ       CX
	JNZ        loop

done:
	SUM
	MOVL AX, ret+48(FP)
	RET

// func dot16(a []int16, b []int8) int32
TEXT ·dot16(SB), NOSPLIT, $0-52
	MOVQ    a_base+0(FP), SI
	MOVQ    a_len+8(FP), CX
	MOVQ    b_base+24(FP), DI
	VPXOR   Y0, Y0, Y0
	SHRQ    $5, CX
	JZ      done
	PCALIGN $32

loop:
	VPMOVSXBW (DI), Y1
	VPMOVSXBW 16(DI), Y2
	VPMADDWD  (SI), Y1, Y1
	VPMADDWD  32(SI), Y2, Y2
	VPADDD    Y2, Y1, Y1
	VPADDD    Y1, Y0, Y0
	ADDQ      $64, SI
	ADDQ      $32, DI
	DECQ      CX
	JNZ       loop

done:
	SUM
	MOVL AX, ret+48(FP)
	RET

// func Prefetch(code []int8, scale *float32)
TEXT ·Prefetch(SB), NOSPLIT, $0-32
	MOVQ       code_base+0(FP), SI
	MOVQ       code_len+8(FP), CX
	MOVQ       scale+24(FP), DI
	PREFETCHT0 (DI)

loop:
	PREFETCHT0 (SI)
	ADDQ       $64, SI
	SUBQ       $64, CX
	JG         loop
	RET
