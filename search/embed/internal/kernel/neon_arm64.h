// Instructions on four 32-bit lanes that Go's assembler lacks. Their operands
// are register numbers in Arm's order: the destination first.

#define OP2(code, d, n)    WORD $(code | (n)<<5 | (d))
#define OP3(code, d, n, m) WORD $(code | (m)<<16 | (n)<<5 | (d))

#define FADD(d, n, m)  OP3(0x4E20D400, d, n, m)
#define FSUB(d, n, m)  OP3(0x4EA0D400, d, n, m)
#define FMUL(d, n, m)  OP3(0x6E20DC00, d, n, m)
#define FDIV(d, n, m)  OP3(0x6E20FC00, d, n, m)
#define FMLA(d, n, m)  OP3(0x4E20CC00, d, n, m)
#define FMAX(d, n, m)  OP3(0x4E20F400, d, n, m)
#define FMIN(d, n, m)  OP3(0x4EA0F400, d, n, m)
#define FADDP(d, n, m) OP3(0x6E20D400, d, n, m)
#define IADD(d, n, m)  OP3(0x4EA08400, d, n, m)
#define COPY(d, n)     OP3(0x4EA01C00, d, n, n)
#define ZERO(d)        OP2(0x4F000400, d, 0)
#define FMAXV(d, n)    OP2(0x6E30F800, d, n)
#define FMINV(d, n)    OP2(0x6EB0F800, d, n)
#define SCVTF(d, n)    OP2(0x4E21D800, d, n)
#define FCVTNS(d, n)   OP2(0x4E21A800, d, n)
#define SHL(d, n, by)  OP3(0x4F205400, d, n, by)

// SDOT adds to each lane of d the dot product of that lane's four bytes of n
// with the four bytes of lane i of m.
#define SDOT(d, n, m, i) OP3((0x4F80E000 | ((i)&1)<<21 | ((i)>>1)<<11), d, n, m)

// FOUR applies a macro to 0, 1, 2 and 3, which it adds to register numbers.
#define FOUR(M) M(0); M(1); M(2); M(3)

// A tile's sums are V16 to V31, four registers a row.
#define ZERO_ROW(r) ZERO(16+4*r); ZERO(17+4*r); ZERO(18+4*r); ZERO(19+4*r)
