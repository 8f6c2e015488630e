#include "textflag.h"
#include "neon_arm64.h"

// QUAD adds inputs 4i to 4i+3 of each row, V0 to V3, times the next weights.
#define DOT_ROW(r, i) SDOT(16+4*r, 4, r, i); SDOT(17+4*r, 5, r, i); SDOT(18+4*r, 6, r, i); SDOT(19+4*r, 7, r, i)
#define QUAD(i) \
	VLD1.P 64(R8), [V4.B16, V5.B16, V6.B16, V7.B16]; \
	DOT_ROW(0, i); DOT_ROW(1, i); DOT_ROW(2, i); DOT_ROW(3, i)

// SDOT wants signed inputs, so 128 is taken from each and given back to low.
#define INPUTS(address, v) VLD1.P 16(address), [v.B16]; VEOR V15.B16, v.B16, v.B16

// RESULT makes sum*step*scale + (low*weightSum + bias), with step in V12, low in
// V13, and the panel's scales, sums and biases in V0, V4 and V8 onwards.
#define RESULT(sum, c) \
	SCVTF(sum, sum); FMUL(14, sum, 12); COPY(sum, 8+c); FMLA(sum, 13, 4+c); FMLA(sum, 14, c)

#define FINISH(r) \
	FLDPS.P 8(R3), (F12, F13); FMOVS R13, F14; FMADDS F12, F13, F14, F13; \
	VDUP V12.S[0], V12.S4; VDUP V13.S[0], V13.S4; \
	RESULT(16+4*r, 0); RESULT(17+4*r, 1); RESULT(18+4*r, 2); RESULT(19+4*r, 3)

TEXT ·stripNEON(SB), NOSPLIT, $0-144
	MOVD  dst_base+0(FP), R0
	MOVD  stride+24(FP), R1
	MOVD  a_base+32(FP), R2
	MOVD  ranges_base+56(FP), R3
	MOVD  ranges_len+64(FP), R4
	MOVD  k+128(FP), R7
	LSL   $2, R1
	MOVW  $0x43000000, R13 // 128 as a float32
	VMOVI $128, V15.B16

rows:
	FOUR(ZERO_ROW)
	MOVD w_base+80(FP), R8
	MOVD R7, R9
	ADD  R7, R2, R10
	ADD  R7, R10, R11
	ADD  R7, R11, R12

step:
	INPUTS(R2, V0)
	INPUTS(R10, V1)
	INPUTS(R11, V2)
	INPUTS(R12, V3)
	FOUR(QUAD)
	SUB  $16, R9
	CBNZ R9, step

	MOVD   cols_base+104(FP), R6
	VLD1.P 64(R6), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1.P 64(R6), [V4.S4, V5.S4, V6.S4, V7.S4]
	VLD1   (R6), [V8.S4, V9.S4, V10.S4, V11.S4]
	FOUR(FINISH)
	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], (R0)(R1)
	VST1.P [V20.S4, V21.S4, V22.S4, V23.S4], (R0)(R1)
	VST1.P [V24.S4, V25.S4, V26.S4, V27.S4], (R0)(R1)
	VST1.P [V28.S4, V29.S4, V30.S4, V31.S4], (R0)(R1)
	MOVD   R12, R2
	SUB    $4, R4
	CBNZ   R4, rows
	RET
