#include "textflag.h"

// FOLD combines the eight values of y, whose lower half is x, into its first.
#define FOLD(op, y, x) \
	VEXTRACTF128 $1, y, X14; op X14, x, x; \
	VPERMILPS $0x4e, x, X14; op X14, x, x; \
	VPERMILPS $0xb1, x, X14; op X14, x, x

#define EXTREMES(offset, lo, hi) \
	VMOVUPS offset(SI), Y8; VMINPS Y8, lo, lo; VMAXPS Y8, hi, hi

TEXT ·boundsSIMD(SB), NOSPLIT, $0-32
	MOVQ x_base+0(FP), SI
	MOVQ x_len+8(FP), CX
	VMOVUPS (SI), Y0
	VMOVAPS Y0, Y1; VMOVAPS Y0, Y2; VMOVAPS Y0, Y3
	VMOVAPS Y0, Y4; VMOVAPS Y0, Y5; VMOVAPS Y0, Y6; VMOVAPS Y0, Y7

loop:
	EXTREMES(0, Y0, Y4)
	EXTREMES(32, Y1, Y5)
	EXTREMES(64, Y2, Y6)
	EXTREMES(96, Y3, Y7)
	ADDQ $128, SI
	SUBQ $32, CX
	JNZ  loop

	VMINPS Y1, Y0, Y0; VMINPS Y3, Y2, Y2; VMINPS Y2, Y0, Y0
	VMAXPS Y5, Y4, Y4; VMAXPS Y7, Y6, Y6; VMAXPS Y6, Y4, Y4
	FOLD(VMINPS, Y0, X0)
	FOLD(VMAXPS, Y4, X4)
	VMOVSS X0, lo+24(FP)
	VMOVSS X4, hi+28(FP)
	VZEROUPPER
	RET

#define STEPS(offset, y) \
	VMOVUPS offset(SI), y; VSUBPS Y8, y, y; VMULPS Y9, y, y; VCVTPS2DQ y, y

TEXT ·narrowSIMD(SB), NOSPLIT, $0-56
	MOVQ dst_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	VBROADCASTSS lo+48(FP), Y8
	VBROADCASTSS perStep+52(FP), Y9
	MOVQ $0x0703060205010400, AX // undoes the interleaving of the packs
	VMOVQ AX, X10
	VPMOVZXBD X10, Y10

loop:
	STEPS(0, Y0)
	STEPS(32, Y1)
	STEPS(64, Y2)
	STEPS(96, Y3)
	VPACKSSDW Y1, Y0, Y0
	VPACKSSDW Y3, Y2, Y2
	VPACKUSWB Y2, Y0, Y0
	VPERMD Y0, Y10, Y0
	VMOVDQU Y0, (DI)
	ADDQ $128, SI
	ADDQ $32, DI
	SUBQ $32, CX
	JNZ  loop
	VZEROUPPER
	RET

// EACH applies a macro to four vectors, so that their chains overlap. Each has
// an offset and registers for its clamped value, that squared, and the sum.
#define EACH(M) M(0, Y0, Y4, Y8); M(32, Y1, Y5, Y9); M(64, Y2, Y6, Y10); M(96, Y3, Y7, Y11)
#define CLAMP(offset, c, square, p) VMAXPS offset(SI), Y13, c; VMINPS Y14, c, c; VMULPS c, c, square; VMOVAPS Y12, p
#define HORNER(offset, c, square, p) VFMADD213PS Y12, square, p
#define GATE(offset, c, square, p) VFMADD213PS Y12, c, p; VMULPS offset(SI), p, p; VMOVUPS p, offset(SI)
#define TERM(i, M) VBROADCASTSS ·geluTable+(4*i)(SB), Y12; EACH(M)

TEXT ·geluSIMD(SB), NOSPLIT, $0-24
	MOVQ x_base+0(FP), SI
	MOVQ x_len+8(FP), CX
	VBROADCASTSS ·geluTable+0(SB), Y13
	VBROADCASTSS ·geluTable+4(SB), Y14

loop:
	TERM(3, CLAMP)
	TERM(4, HORNER)
	TERM(5, HORNER)
	TERM(6, HORNER)
	TERM(7, HORNER)
	TERM(8, HORNER)
	TERM(9, HORNER)
	TERM(10, HORNER)
	TERM(2, GATE)
	ADDQ $128, SI
	SUBQ $32, CX
	JNZ  loop
	VZEROUPPER
	RET

#define ADD(offset, sum) \
	VMOVUPS offset(DI)(AX*4), Y2; VADDPS offset(SI)(AX*4), Y2, Y2; VMOVUPS Y2, offset(DI)(AX*4); VADDPS Y2, sum, sum

#define CENTRE(offset, sum) \
	VMOVUPS offset(DI)(AX*4), Y2; VSUBPS Y4, Y2, Y2; VMOVUPS Y2, offset(DI)(AX*4); VFMADD231PS Y2, Y2, sum

// MEAN leaves in X0 the mean of the row whose partial sums are Y0 and Y1.
#define MEAN VADDPS Y1, Y0, Y0; FOLD(VADDPS, Y0, X0); VDIVSS X3, X0, X0

#define RESTART VXORPS Y0, Y0, Y0; VXORPS Y1, Y1, Y1; XORQ AX, AX

TEXT ·addNormSIMD(SB), NOSPLIT, $0-96
	MOVQ x_base+0(FP), DI
	MOVQ x_len+8(FP), CX
	MOVQ y_base+24(FP), SI
	MOVQ gain_base+48(FP), R8
	MOVQ bias_base+72(FP), R9
	RESTART
	VCVTSI2SSQ CX, X0, X3

add:
	ADD(0, Y0)
	ADD(32, Y1)
	ADDQ $16, AX
	CMPQ AX, CX
	JLT  add
	MEAN
	VBROADCASTSS X0, Y4
	RESTART

centre:
	CENTRE(0, Y0)
	CENTRE(32, Y1)
	ADDQ $16, AX
	CMPQ AX, CX
	JLT  centre
	MEAN
	VADDSS ·normTable+0(SB), X0, X0
	VSQRTSS X0, X0, X0
	VMOVSS ·normTable+4(SB), X1
	VDIVSS X0, X1, X0
	VBROADCASTSS X0, Y4
	XORQ AX, AX

scale:
	VMULPS (DI)(AX*4), Y4, Y0
	VMOVUPS (R9)(AX*4), Y1
	VFMADD231PS (R8)(AX*4), Y0, Y1
	VMOVUPS Y1, (DI)(AX*4)
	ADDQ $8, AX
	CMPQ AX, CX
	JLT  scale
	VZEROUPPER
	RET

#define TILE_ROW(value, sum0, sum1) \
	VBROADCASTSS value, Y10; VFMADD231PS Y8, Y10, sum0; VFMADD231PS Y9, Y10, sum1

#define TILE_STORE(sum0, sum1) VMOVUPS sum0, (DI); VMOVUPS sum1, 32(DI); LEAQ (DI)(DX*4), DI

TEXT ·tileSIMD(SB), NOSPLIT, $0-112
	MOVQ dst_base+0(FP), DI
	MOVQ dstRow+24(FP), DX
	MOVQ a_base+32(FP), SI
	MOVQ aRow+56(FP), R8
	MOVQ aCol+64(FP), R9
	MOVQ b_base+72(FP), BX
	MOVQ bRow+96(FP), R10
	MOVQ k+104(FP), CX
	LEAQ (R8)(R8*2), R11
	VXORPS Y0, Y0, Y0; VXORPS Y1, Y1, Y1; VXORPS Y2, Y2, Y2; VXORPS Y3, Y3, Y3
	VXORPS Y4, Y4, Y4; VXORPS Y5, Y5, Y5; VXORPS Y6, Y6, Y6; VXORPS Y7, Y7, Y7
	PCALIGN $32

loop:
	VMOVUPS (BX), Y8
	VMOVUPS 32(BX), Y9
	TILE_ROW((SI), Y0, Y1)
	TILE_ROW((SI)(R8*4), Y2, Y3)
	TILE_ROW((SI)(R8*8), Y4, Y5)
	TILE_ROW((SI)(R11*4), Y6, Y7)
	LEAQ (SI)(R9*4), SI
	LEAQ (BX)(R10*4), BX
	DECQ CX
	JNZ  loop

	TILE_STORE(Y0, Y1)
	TILE_STORE(Y2, Y3)
	TILE_STORE(Y4, Y5)
	TILE_STORE(Y6, Y7)
	VZEROUPPER
	RET

// EXP2 replaces x with 2^(x-peak): a polynomial of the fraction, with the whole
// part added to its exponent bits.
#define EXP2(offset, peak, sum) \
	VMOVUPS offset(AX), Y4; VSUBPS peak, Y4, Y4; VMAXPS Y8, Y4, Y4; \
	VCVTPS2DQ Y4, Y5; VCVTDQ2PS Y5, Y6; VSUBPS Y6, Y4, Y4; VPSLLD $23, Y5, Y5; \
	VMOVAPS Y9, Y6; VFMADD213PS Y10, Y4, Y6; VFMADD213PS Y11, Y4, Y6; \
	VFMADD213PS Y12, Y4, Y6; VFMADD213PS Y13, Y4, Y6; \
	VPADDD Y5, Y6, Y6; VMOVUPS Y6, offset(AX); VADDPS Y6, sum, sum

TEXT ·softmaxSIMD(SB), NOSPLIT, $0-24
	MOVQ x_base+0(FP), SI
	MOVQ x_len+8(FP), CX
	LEAQ (SI)(CX*4), CX
	VMOVUPS (SI), Y0
	VMOVUPS 32(SI), Y1
	MOVQ SI, AX

peak:
	VMAXPS (AX), Y0, Y0
	VMAXPS 32(AX), Y1, Y1
	ADDQ $64, AX
	CMPQ AX, CX
	JCS  peak

	VBROADCASTSS ·expTable+0(SB), Y8
	VBROADCASTSS ·expTable+4(SB), Y9
	VBROADCASTSS ·expTable+8(SB), Y10
	VBROADCASTSS ·expTable+12(SB), Y11
	VBROADCASTSS ·expTable+16(SB), Y12
	VBROADCASTSS ·expTable+20(SB), Y13
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3
	MOVQ SI, AX

exp:
	EXP2(0, Y0, Y2)
	EXP2(32, Y1, Y3)
	ADDQ $64, AX
	CMPQ AX, CX
	JCS  exp

	VBROADCASTSS ·normTable+4(SB), Y0
	VDIVPS Y2, Y0, Y2
	VDIVPS Y3, Y0, Y3

scale:
	VMULPS (SI), Y2, Y0
	VMULPS 32(SI), Y3, Y1
	VMOVUPS Y0, (SI)
	VMOVUPS Y1, 32(SI)
	ADDQ $64, SI
	CMPQ SI, CX
	JCS  scale
	VZEROUPPER
	RET
