#include "textflag.h"
#include "neon_arm64.h"

// Each loop takes sixteen values a step, in V0 to V3.
#define VALUES [V0.S4, V1.S4, V2.S4, V3.S4]
#define SECOND [V4.S4, V5.S4, V6.S4, V7.S4]
#define THIRD  [V8.S4, V9.S4, V10.S4, V11.S4]
#define UNTIL(address, end, label) CMP end, address; BLO label

#define EXTREMES(i) FMIN(4+i, 4+i, i); FMAX(8+i, 8+i, i)

TEXT ·boundsSIMD(SB), NOSPLIT, $0-32
	MOVD x_base+0(FP), R0
	MOVD x_len+8(FP), R1
	ADD  R1<<2, R0, R1
	VLD1 (R0), SECOND
	VLD1 (R0), THIRD

loop:
	VLD1.P 64(R0), VALUES
	FOUR(EXTREMES)
	UNTIL(R0, R1, loop)

	FMIN(4, 4, 5); FMIN(6, 6, 7); FMIN(4, 4, 6); FMINV(4, 4)
	FMAX(8, 8, 9); FMAX(10, 10, 11); FMAX(8, 8, 10); FMAXV(8, 8)
	FMOVS F4, lo+24(FP)
	FMOVS F8, hi+28(FP)
	RET

#define STEPS(i) FSUB(i, i, 8); FMUL(i, i, 9); FCVTNS(i, i)

TEXT ·narrowSIMD(SB), NOSPLIT, $0-56
	MOVD  dst_base+0(FP), R2
	MOVD  x_base+24(FP), R0
	MOVD  x_len+32(FP), R1
	FMOVS lo+48(FP), F8
	FMOVS perStep+52(FP), F9
	VDUP  V8.S[0], V8.S4
	VDUP  V9.S[0], V9.S4
	ADD   R1<<2, R0, R1

loop:
	VLD1.P 64(R0), VALUES
	FOUR(STEPS)
	VUZP1  V1.H8, V0.H8, V0.H8
	VUZP1  V3.H8, V2.H8, V2.H8
	VUZP1  V2.B16, V0.B16, V0.B16
	VST1.P [V0.B16], 16(R2)
	UNTIL(R0, R1, loop)
	RET

// MULADD makes d = a*b + c.
#define MULADD(d, a, b, c) COPY(d, c); FMLA(d, a, b)

#define GELU(i) \
	FMAX(4, i, 16); FMIN(4, 4, 17); FMUL(5, 4, 4); \
	MULADD(6, 19, 5, 20); MULADD(7, 6, 5, 21); MULADD(6, 7, 5, 22); MULADD(7, 6, 5, 23); \
	MULADD(6, 7, 5, 24); MULADD(7, 6, 5, 25); MULADD(6, 7, 5, 26); \
	MULADD(7, 6, 4, 18); FMUL(i, i, 7)

TEXT ·geluSIMD(SB), NOSPLIT, $0-24
	MOVD    x_base+0(FP), R0
	MOVD    x_len+8(FP), R1
	ADD     R1<<2, R0, R1
	MOVD    $·geluTable(SB), R2
	VLD4R.P 16(R2), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD4R.P 16(R2), [V20.S4, V21.S4, V22.S4, V23.S4]
	VLD3R   (R2), [V24.S4, V25.S4, V26.S4]

loop:
	VLD1   (R0), VALUES
	FOUR(GELU)
	VST1.P VALUES, 64(R0)
	UNTIL(R0, R1, loop)
	RET

#define SUM(i)    FADD(i, i, 4+i); FADD(16+i, 16+i, i)
#define SQUARE(i) FSUB(i, i, 20); FMLA(16+i, i, i)
#define SCALE(i)  FSUB(i, i, 20); FMUL(i, i, 21); FMLA(8+i, i, 4+i)

// MEAN leaves in F16 the mean of the row whose partial sums are V16 to V19.
#define MEAN \
	FADD(16, 16, 17); FADD(18, 18, 19); FADD(16, 16, 18); FADDP(16, 16, 16); FADDP(16, 16, 16); FDIVS F22, F16

TEXT ·addNormSIMD(SB), NOSPLIT, $0-96
	MOVD   x_base+0(FP), R5
	MOVD   x_len+8(FP), R1
	MOVD   y_base+24(FP), R2
	MOVD   gain_base+48(FP), R3
	MOVD   bias_base+72(FP), R4
	SCVTFS R1, F22
	ADD    R1<<2, R5, R1
	MOVD   R5, R0
	ZERO_ROW(0)

add:
	VLD1   (R0), VALUES
	VLD1.P 64(R2), SECOND
	FOUR(SUM)
	VST1.P VALUES, 64(R0)
	UNTIL(R0, R1, add)
	MEAN
	VDUP V16.S[0], V20.S4
	MOVD R5, R0
	ZERO_ROW(0)

square:
	VLD1.P 64(R0), VALUES
	FOUR(SQUARE)
	UNTIL(R0, R1, square)
	MEAN
	MOVD   $·normTable(SB), R6
	FLDPS  (R6), (F0, F1)
	FADDS  F0, F16
	FSQRTS F16, F16
	FDIVS  F16, F1
	VDUP   V1.S[0], V21.S4
	MOVD   R5, R0

scale:
	VLD1   (R0), VALUES
	VLD1.P 64(R3), SECOND
	VLD1.P 64(R4), THIRD
	FOUR(SCALE)
	VST1.P THIRD, 64(R0)
	UNTIL(R0, R1, scale)
	RET

#define TILE_ROW(r) FMLA(16+4*r, 0, 4+r); FMLA(17+4*r, 1, 4+r); FMLA(18+4*r, 2, 4+r); FMLA(19+4*r, 3, 4+r)

TEXT ·tileSIMD(SB), NOSPLIT, $0-112
	MOVD dst_base+0(FP), R0
	MOVD dstRow+24(FP), R1
	MOVD a_base+32(FP), R2
	MOVD aRow+56(FP), R3
	MOVD aCol+64(FP), R4
	MOVD b_base+72(FP), R5
	MOVD bRow+96(FP), R6
	MOVD k+104(FP), R7
	LSL  $2, R1
	LSL  $2, R4
	LSL  $2, R6
	ADD  R3<<2, R2, R8
	ADD  R3<<2, R8, R9
	ADD  R3<<2, R9, R10
	FOUR(ZERO_ROW)

loop:
	VLD1.P  (R5)(R6), VALUES
	VLD1R.P (R2)(R4), [V4.S4]
	VLD1R.P (R8)(R4), [V5.S4]
	VLD1R.P (R9)(R4), [V6.S4]
	VLD1R.P (R10)(R4), [V7.S4]
	FOUR(TILE_ROW)
	SUB     $1, R7
	CBNZ    R7, loop

	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], (R0)(R1)
	VST1.P [V20.S4, V21.S4, V22.S4, V23.S4], (R0)(R1)
	VST1.P [V24.S4, V25.S4, V26.S4, V27.S4], (R0)(R1)
	VST1.P [V28.S4, V29.S4, V30.S4, V31.S4], (R0)(R1)
	RET

#define PEAK(i) FMAX(4+i, 4+i, i)

// EXP2 replaces a value with 2^(value-peak): a polynomial of the fraction, with
// the whole part added to its exponent bits.
#define EXP2(i) \
	FSUB(i, i, 4+i); FMAX(i, i, 20); FCVTNS(8, i); SCVTF(9, 8); FSUB(i, i, 9); SHL(8, 8, 23); \
	MULADD(9, 21, i, 22); MULADD(10, 9, i, 23); MULADD(9, 10, i, 24); MULADD(10, 9, i, 25); \
	IADD(i, 10, 8); FADD(16+i, 16+i, i)

#define INVERT(i) FDIV(16+i, 27, 16+i)
#define SHARE(i)  FMUL(i, i, 16+i)

TEXT ·softmaxSIMD(SB), NOSPLIT, $0-24
	MOVD    x_base+0(FP), R5
	MOVD    x_len+8(FP), R1
	ADD     R1<<2, R5, R1
	MOVD    $·expTable(SB), R2
	VLD4R.P 16(R2), [V20.S4, V21.S4, V22.S4, V23.S4]
	VLD2R   (R2), [V24.S4, V25.S4]
	MOVD    $·normTable(SB), R2
	VLD2R   (R2), [V26.S4, V27.S4]
	VLD1    (R5), SECOND
	MOVD    R5, R0

peak:
	VLD1.P 64(R0), VALUES
	FOUR(PEAK)
	UNTIL(R0, R1, peak)
	ZERO_ROW(0)
	MOVD R5, R0

exp:
	VLD1   (R0), VALUES
	FOUR(EXP2)
	VST1.P VALUES, 64(R0)
	UNTIL(R0, R1, exp)
	FOUR(INVERT)

share:
	VLD1   (R5), VALUES
	FOUR(SHARE)
	VST1.P VALUES, 64(R5)
	UNTIL(R5, R1, share)
	RET
