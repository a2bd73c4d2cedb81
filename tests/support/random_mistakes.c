/* random_mistakes.c - outright mistakes, for the kinds of trap that being off by one seldom gives. */
#include "random_generator.h"

static const char *const mistakes[] = {
    /* bad-width */
    "LIMM(8, R3D, 1); CND(R2F); LIMM(32, R3D, 1); $d += R3D;",
    "R3D = 200 + $z; R3E = -200; CMPL(32, 8, R3D, R3D, R3E);",
    "FLIMM0(32, F20, 1); FADD(64, F20, F20, F20);",
    /* range-overflow */
    "R3D = 0x80000000 + $z; R3E = $z - 1; DIV(32, R3D, R3D, R3E);",
    "R3D = 65536 + $z; MUL(24, R3D, R3D, R3D);",
    "FLIMM0(64, F20, 0); FDIV(64, F20, F20, F20); CNVFI(32, 64, R3D, F20);",
    "LIMM(4, R3D, 8);",
    /* bad-shift */
    "R3E = 32 + $z; SHL(32, R3D, $v, R3E);",
    "R3E = $z - 1; SAR(32, $d, $v, R3E);",
    "for (R3C = 20; R3C <= 32 + $z; R3C++) { $d += $v << R3C; }",
    "for (R3C = 9; R3C != $z - 2; R3C--) { $d ^= $v >> R3C; }",
    /* division-by-zero */
    "for (R3C = -5; R3C < 5 + $z; R3C++) { $d += 1000 / R3C; }",
    "R3E = $z; DIV(32, $d, $v, R3E);",
    "R3E = $z; MOD(32, R3D, $v, R3E);",
    /* type-mismatch */
    "api_malloc(P35, T_UINT8 + $z, 2); R3D = 0; SMEM0(32, R3D, T_SINT8, P35);",
    "PADDI(32, P35, T_SINT32, P2F, 0);",
    "PJMP(P10);",
    "LMEM0(32, R3D, T_SINT32, P2E);",
    /* out-of-bounds, with offsets that would wrap in 32 bits */
    "api_malloc_initInt(P35, T_SINT32, 4, 0); R3C = 0x40000000 + $z; PALMEM0(32, $d, T_SINT32, P35, R3C);",
    ("talloc(P35, T_UINT8, 4); R3C = 0x80000000 + $z; PADD(32, P35, T_UINT8, P35, R3C); R3D = 0; "
     "PASMEM0(32, R3D, T_UINT8, P35, R3C);"),
    "api_malloc(P35, T_SINT16, $z); R3D = 0; SMEM0(32, R3D, T_SINT16, P35);",
    /* bad-access */
    "junkApi_fileRead(R3D, P35, 1); LMEM0(32, R3D, T_UINT8, P35); SMEM0(32, R3D, T_UINT8, P35);",
    "junkApi_fileRead(R3D, P35, 1); STORE(FORGET, 32, R3D, T_UINT8, P35);",
    "junkApi_fileRead(R3D, P35, 1); for (R3C = 0; R3C != 9; R3C++) { PASMEM0(32, R3C, T_UINT8, P35, R3C); }",
    /* api-error */
    "R30 = 0x77 + $z; PCALL(P2F);",
    "api_putString('\\2');",
    /* stack-overflow */
    "talloc(P35, T_SINT64, 0x10000000 + $z);",
    /* stack-mismatch */
    "talloc(P35, T_UINT8, 4); tfree(P35, T_UINT8, 3 + $z);",
    "talloc(P35, T_SINT32, 1); talloc(P36, T_SINT32, 1); tfree(P35, T_SINT32, 1);",
    "LEAVE(33, 32, 16, 16, 64, 0);",
    "ENTER(1, 32, 0, 0, 64, 0); talloc(P35, T_UINT8, 1); LEAVE(1, 32, 0, 0, 64, 0);",
    /* bad-alloc */
    "api_malloc(P35, T_SINT32, $z - 1);",
    "talloc(P35, 99 + $z, 1);",
    "api_malloc(P35, T_UINT1, 0x10000001 + $z);",
    /* bad-free */
    "api_malloc(P35, T_SINT8, 4); api_mfree(P35, T_SINT8, 5 + $z);",
    "api_malloc(P35, T_SINT8, 4); PADDI(32, P35, T_SINT8, P35, 1); api_mfree(P35, T_SINT8, 4);",
    "talloc(P35, T_SINT8, 4); api_mfree(P35, T_SINT8, 4);",
    /* dead-pointer */
    "api_malloc(P35, T_SINT8, 4); api_mfree(P35, T_SINT8, 4); api_mfree(P35, T_SINT8, 4);",
    ("api_malloc_initInt(P35, T_SINT32, 4, 1); P36 = P35; LMEM0(32, $d, T_SINT32, P36); "
     "api_mfree(P35, T_SINT32, 4); api_malloc_initInt(P35, T_SINT32, 4, 2); LMEM0(32, $d, T_SINT32, P36);"),
    "api_putString('gone'); LMEM0(32, R3D, T_UINT8, P31);",
    /* uninitialised */
    "FADD(64, F21, F21, F21);",
    "talloc(P35, T_SINT32, 2); LOAD(LOOSE, 32, R3D, T_SINT32, P35); $d += R3D;",
};

static const struct {
    Feature feature;
    const char *text;
} feature_mistakes[] = {
    {FEATURE_64_BITS, "R3D = $z; ADD(64, R3D, R3D, R3D);"},
    {FEATURE_64_BITS, "SBXI(64, R3D, R2F, 32); ADDI(64, R3D, R3D, 0x7FFFFFFF); ADD(32, R3D, R3D, R3D);"},
    {FEATURE_64_BITS, "LIMM(64, R3D, 1); SHLI(64, R3D, R3D, 32); SHL(64, R3D, R3D, R3D);"},
    {FEATURE_64_BITS, "LIMM(64, R3D, 1); SHLI(64, R3D, R3D, 32); api_malloc(P35, T_UINT8, R3D);"},
    {FEATURE_64_BITS, "LIMM(64, R31, 1); SHLI(64, R31, R31, 32); R30 = 0x13; PCALL(P2F);"},
    {FEATURE_64_BITS, "LIMM(64, R3D, 3); for (;;) { MUL(64, R3D, R3D, R3D); }"},
    {FEATURE_64_BITS, "SBXI(64, R3D, $v, 32); for (;;) { ADDI(64, R3D, R3D, 0x1234567812345678); }"},
    {FEATURE_64_BITS,
     "SBXI(64, R3D, R2F, 32); ADDI(64, R3E, R3D, 0x1234567812345678); for (;;) { SUB(64, R3D, R3D, R3E); }"},
    {FEATURE_64_BITS,
     "SBXI(64, R3D, R2F, 32); SUBI(64, R3E, R3D, 0x1234567812345678); for (;;) { ADD(64, R3D, R3E, R3D); }"},
    {FEATURE_64_BITS, "FLIMM3(64, F20, 0x43E00000, 0); CNVFI(64, 64, R3D, F20);"},
    {FEATURE_64_BITS, ("talloc(P35, T_UINT64, 1); R3D = $z - 1; WRAPPING SMEM0(32, R3D, T_UINT64, P35); "
                       "LMEM0(64, R3D, T_UINT64, P35);")},
    {FEATURE_256_BITS, "LIMM(256, R3D, -3); for (;;) { MUL(256, R3D, R3D, R3D); }"},
    {FEATURE_256_BITS, "LIMM(128, R3D, 1); for (;;) { ADD(128, R3D, R3D, R3D); }"},
    {FEATURE_256_BITS, "SBXI(256, R3D, R2F, 32); MOD(256, R3D, R3D, R3D);"},
    {FEATURE_FLOAT_CELLS, "talloc(P35, T_F32, 1); FLMEM0(64, F20, T_F32, P35);"},
    {FEATURE_FLOAT_CELLS, "talloc(P35, T_F32, 1); FLIMM0(64, F20, 1); FSMEM0(64, F20, T_F64, P35);"},
    {FEATURE_POINTERS, "talloc(P35, T_VPTR, 1); PLMEM0(P35, T_VPTR, P35);"},
    {FEATURE_POINTERS, "PDIF(32, R3D, T_VPTR, P23, P20);"},
    {FEATURE_POINTERS, "PCMPL(32, R3D, P21, P23);"},
    {FEATURE_POINTERS, "R3D = 5 + $z; PCHK(32, T_VPTR, P23, R3D);"},
    {FEATURE_VIEWS,
     "talloc(P35, T_UINT8, 2); R3D = 1; PVIEW(32, P36, T_UINT8, P35, R3D, 1); SMEM0(32, R3D, T_UINT8, P36);"},
    {FEATURE_VIEWS,
     ("talloc(P35, T_UINT8, 2); R3D = 1; PVIEW(32, P36, T_UINT8, P35, R3D, 0); SMEM0(32, R3D, T_UINT8, P36); "
      "STORE(FORGET, 32, R3D, T_UINT8, P35); LMEM0(32, R3D, T_UINT8, P36);")},
    {FEATURE_FORMATS, "api_printf(\"%*d\", 40000 + $z, 1);"},
    {FEATURE_FORMATS, "junkApi_fileRead(R3D, P35, 1); api_readBytes(R3D, 1, P35);"},
    {FEATURE_MODULES, "R30 = $v & 3; R31 = $z; CALL(rally);"},
};

static const char *any_mistake(Generator *g)
{
    int chosen = between(g, 0, (int)COUNT_OF(feature_mistakes) - 1);
    return has(g, feature_mistakes[chosen].feature) ? feature_mistakes[chosen].text : ONE_OF(g, mistakes);
}

/* The mistake waits for the last round of a loop. */
void write_mistake(Generator *g)
{
    Scope outer = g->scope;
    int rounds = between(g, 1, 6);
    int counter = open_loop(g, 0, rounds, 1, UPWARD);
    write_statements(g, 2);
    put(g, "if (R%02X == %d) { %s }", counter, rounds - 1, any_mistake(g));
    write_statements(g, 1);
    close_loop(g);
    g->scope = outer;
}
