/* steps_test.c - what steps compute at their edges and how traps are worded, in each engine and level. */
#include <string.h>

#include "osecpu_tools.h"
#include "support/listing.h"
#include "support/running.h"
#include "support/testing.h"

static const char prelude[] = "#include \"osecpu_ask.h\"\n"
                              "#define show(r) api_putStringDec('\\1 ', r, 11, 1)\n"
                              "#define at(w, r, t, p, i) R1F = i; PALMEM0(w, r, t, p, R1F)\n"
                              "#define to(r, t, p, i) R1F = i; PASMEM0(32, r, t, p, R1F)\n"
                              "#define L_outer LOCAL(0)\n"
                              "#define L_inner LOCAL(1)\n"
                              "LOCALLABELS(2);\n";

enum { MAX_FRAMES = 20, MAX_MEMORY = 10000 };

typedef struct {
    const char *source;
    const char *expected; /* part of the transcript */
} Case;

static const Case arithmetic[] = {
    {"R00 = 0x80000000; R01 = -1; MOD(32, R02, R00, R01); show(R02); PREFIX(0); DIV(32, R02, R00, R01);"
     "show(R02);",
     "0 -2147483648 \n"},
    {"R00 = 0x80000000; R01 = -1; DIV(32, R02, R00, R01);",
     "range-overflow: 2147483648 does not fit in 32 bits (-2147483648 to 2147483647)"},
    {"R00 = 7; MOD(32, R02, R00, R01);", "division-by-zero: 7 is divided by 0"},
    {"R01 = 32; SHL(32, R02, R00, R01);", "bad-shift: count 32 is outside 0 to 31"},
    {"R00 = 65536; MUL(24, R02, R00, R00);", "range-overflow: 4294967296 does not fit in 24 bits"},
    {"R00 = 1000; R01 = 999; SUB(8, R02, R00, R01); SBXI(32, R02, R02, 8); show(R02);", "1 \n"},
    {"LIMM(8, R00, 5); SBXI(32, R02, R00, 9);", "bad-width: R00 has width 8 but is read at width 9"},
    {"SBXI(16, R02, R00, 17);", "bad-shift: count 17 is outside 1 to 16"},
    {"LIMM(0, R00, 5); ADD(32, R02, R01, R00);", "uninitialised: R00 is read but holds no value"},
    {"R00 = 0x7fffffff; R01 = 0x80000000; CMPL(32, 8, R02, R00, R01);",
     "bad-width: 2147483647 and -2147483648 are too far apart to compare at width 8"},
    {"FLIMM0(32, F00, 16777217); CNVFI(32, 32, R00, F00); show(R00);", "16777216 \n"},
    {"FLIMM0(32, F00, 1); FADD(64, F01, F00, F00);", "bad-width: F00 has width 32 but is read at width 64"},
    {"FLIMM0(64, F00, 0); FDIV(64, F00, F00, F00); PREFIX(0); CNVFI(32, 64, R00, F00);",
     "range-overflow: NaN is not an integer"},
};

static const Case drawing[] = {
    {"R30 = 2; LIMM(16, R31, 0); LIMM(16, R32, 7); LIMM(16, R33, 640); LIMM(16, R34, 0); PCALL(P2F);",
     "api-error"},
    {"R30 = 2; LIMM(16, R31, 3); LIMM(16, R32, 7); LIMM(16, R33, 0); LIMM(16, R34, 0); PCALL(P2F);",
     "bad-width"},
};

static const Case memory[] = {
    {"api_malloc(P01, T_SINT32, 4); to(R00, T_SINT32, P01, 0); to(R00, T_SINT32, P01, -1);",
     "out-of-bounds: index -1 is outside an array of 4 T_SINT32 (0 to 3)"},
    {"api_malloc(P01, T_UINT8, 1); to(R00, T_UINT8, P01, 0); at(32, R00, T_UINT8, P01, 0);"
     "for (R02 = 0; R02 != 4; R02++) { PADDI(32, P01, T_UINT8, P01, 0x40000000); }"
     "at(32, R00, T_UINT8, P01, 0);",
     "out-of-bounds: index 4294967296 is outside"},
    {"api_malloc(P01, T_UINT8, 4); to(R00, T_UINT8, P01, 0); at(32, R00, T_SINT8, P01, 0);",
     "type-mismatch: a pointer to T_UINT8 is used as a pointer to T_SINT8"},
    {"api_malloc(P01, T_UINT8, 4); to(R00, T_UINT8, P01, 0); to(R00, T_UINT8, P01, 2);"
     "at(32, R00, T_UINT8, P01, 2); at(32, R00, T_UINT8, P01, 1);",
     "uninitialised: element 1 of an array of 4 T_UINT8 is read before it is written"},
    {"api_malloc(P01, T_UINT8, 4); to(R00, T_UINT8, P01, 0); at(32, R00, T_UINT8, P01, 0); P02 = P01;"
     "api_mfree(P01, T_UINT8, 4); api_malloc(P01, T_UINT8, 4); to(R00, T_UINT8, P01, 0);"
     "at(32, R00, T_UINT8, P02, 0);",
     "dead-pointer: index 0 is in an array of T_UINT8 that has been freed"},
    {"api_malloc(P01, T_UINT8, 4); api_mfree(P01, T_UINT8, 4); to(R00, T_UINT8, P01, 9);", "dead-pointer"},
    {"api_malloc(P01, T_UINT8, 4); to(R00, T_UINT8, P01, 0); at(32, R00, T_UINT8, P01, 0); P02 = P01;"
     "PREFIX(2); SMEM0(32, R00, T_UINT8, P02); LMEM0(32, R00, T_UINT8, P01);",
     "uninitialised: element 0"},
    {"R00 = 77; api_malloc(P01, T_UINT8, 1); to(R00, T_UINT8, P01, 0); api_mfree(P01, T_UINT8, 1);"
     "api_malloc(P01, T_UINT8, 1); LMEM0(0, R01, T_UINT8, P01); PREFIX(1); OR(32, R01, R01, R01); show(R01);",
     "0 \n"},
    {"R00 = -1; api_malloc(P01, T_UINT32, 1); to(R00, T_UINT32, P01, 0);",
     "range-overflow: -1 does not fit in T_UINT32 (0 to 4294967295)"},
    {"R00 = 256; api_malloc(P01, T_UINT8, 1); to(R00, T_UINT8, P01, 1);", "out-of-bounds"},
    {"R00 = 15; api_malloc(P01, T_SINT4, 1); PREFIX(0); SMEM0(32, R00, T_SINT4, P01);"
     "LMEM0(32, R01, T_SINT4, P01); show(R01);",
     "-1 \n"},
    {"R30 = 0x7C0; R31 = 1; PCALL(P2F); P01 = P31; at(32, R00, T_UINT8, P01, 1); to(R00, T_UINT8, P01, 1);",
     "bad-access: element 1 is in a read-only array"},
};

static const Case allocation[] = {
    {"api_malloc(P01, T_UINT8, -1);", "bad-alloc: length -1 is outside 0 to 268435456"},
    {"api_malloc(P01, 0, 1);", "bad-alloc: 0 is not an element type"},
    {"api_malloc(P01, T_UINT8, 8832); api_mfree(P01, T_UINT8, 8832); api_malloc(P01, T_UINT8, 8833);",
     "bad-alloc: T_UINT8[8833] takes 10002 bytes, and would pass the memory limit of 10000"},
    {"R00 = T_UINT8; for (;;) { TALLOC(32, 32, P01, R00, R01); }",
     "stack-overflow: T_UINT8[0] takes 64 bytes"},
    {"api_malloc(P01, T_UINT8, 2); api_mfree(P01, T_UINT8, 3);", "bad-free: the array has length 2, not 3"},
    {"api_malloc(P01, T_UINT8, 2); PADDI(32, P01, T_UINT8, P01, 1); api_mfree(P01, T_UINT8, 2);",
     "bad-free: the pointer is at element 1, not 0"},
    {"api_mfree(P01, T_UINT8, 2);", "bad-free: mfree of T_UINT8 is given a pointer to nothing"},
    {"api_malloc(P01, T_UINT8, 2); api_mfree(P01, T_UINT8, 2); api_mfree(P01, T_UINT8, 2);",
     "dead-pointer: the array has already been freed"},
    {"R00 = T_UINT8; TALLOC(32, 32, P01, R00, R01); api_mfree(P01, T_UINT8, 0);",
     "bad-free: a stack array did not come from malloc"},
    {"R00 = T_UINT8; TALLOC(32, 32, P01, R00, R01); TFREE(32, 32, P01, R00, R00);",
     "stack-mismatch: tfree names T_UINT8[3], but the top of the stack is T_UINT8[0]"},
    {"R00 = T_UINT8; TALLOC(32, 32, P01, R00, R01); ENTER(1, 32, 0, 0, 64, 0); TFREE(32, 32, P01, R00, R01);",
     "stack-mismatch: tfree finds no array on top of the stack"},
};

#define CALLING(before, after, outer, inner)                                                                 \
    before "CALL(L_outer);" after "api_exit(0);\nbeginFunc(L_outer);" outer                                  \
           "endFunc();\nbeginFunc(L_inner);" inner "endFunc();"

static const Case frames[] = {
    {"LEAVE(1, 32, 0, 0, 64, 0);", "stack-mismatch: LEAVE finds no frame"},
    {"ENTER(1, 32, 0, 0, 64, 0); LEAVE(2, 32, 0, 0, 64, 0);",
     "stack-mismatch: LEAVE(2, 32, 0, 0, 64) does not match ENTER(1, 32, 0, 0, 64)"},
    {"R00 = 5; ENTER(1, 16, 0, 0, 64, 0); LEAVE(1, 16, 0, 0, 64, 0); R01 = R00;", "uninitialised: R00"},
    {CALLING("R05 = 1; LIMM(8, R06, 2); FLIMM0(32, F01, 3);",
             "show(R05); CNVFI(32, 32, R05, F01); show(R05); R05 = R06;", "CALL(L_inner);",
             "R05 = 9; R06 = 9; FLIMM0(64, F01, 9);"),
     "1 3 t.ask:8: trap: bad-width: R06 has width 8"},
    {CALLING(
         "api_malloc(P01, T_UINT8, 1); to(R00, T_UINT8, P01, 0); at(32, R00, T_UINT8, P01, 0); P10 = P01;",
         "at(32, R00, T_UINT8, P01, 0);", "CALL(L_inner);", "api_mfree(P10, T_UINT8, 1);"),
     "dead-pointer"},
    {CALLING("", "", "CALL(L_inner);", "R00 /= R01;\r\n"),
     "t.ask:10: trap: division-by-zero: 0 is divided by 0\n"
     "   10 | beginFunc(L_inner);R00 /= R01;\n"
     "  in inner, called from t.ask:9\n"
     "  in outer, called from t.ask:8"},
    {CALLING("", "", "PLIMM(P05, L_inner); PCALL(P05);", "R00 /= R01;"),
     "  in inner, called from t.ask:9\n  in outer, called from t.ask:8"},
    {CALLING("", "", "R20++; if (R20 == 20) { show(R20); } CALL(L_outer);", ""),
     "20 t.ask:9: trap: stack-overflow: calls nest more than 20 deep"},
};

static void run_cases(const Case *cases, size_t count)
{
    static const uint32_t passes_off[] = {0, OSE_PASS_FUSE, OSE_PASS_FUNCTIONS, UINT32_MAX};
    for (const Case *test = cases; test < cases + count; test++) {
        char source[1024];
        snprintf(source, sizeof source, "%s%s", prelude, test->source);
        Module *module = compile_text(source);
        for (size_t way = 0; way < 2 * COUNT_OF(passes_off); way++) {
            OseCompileOptions options = {.engine = way % 2 == 0 ? OSE_ENGINE_INTERP : OSE_ENGINE_JIT,
                                         .max_frames = MAX_FRAMES,
                                         .passes_off = passes_off[way / 2]};
            Transcript transcript = transcript_of(module, options, MAX_MEMORY);
            if (strstr(transcript.text, test->expected) == NULL)
                fail_msg("%s\nin engine %d with passes 0x%X off gives:\n%s", test->source, options.engine,
                         (unsigned)options.passes_off, transcript.text);
        }
        ose_module_free(module);
    }
}

#define TEST_OF(name, cases)                                                                                 \
    static void name(void **state)                                                                           \
    {                                                                                                        \
        (void)state;                                                                                         \
        run_cases(cases, COUNT_OF(cases));                                                                   \
    }

TEST_OF(arithmetic_is_defined_at_its_edges, arithmetic)
TEST_OF(drawing_checks_narrow_arguments, drawing)
TEST_OF(each_bad_access_traps_with_its_cause, memory)
TEST_OF(each_bad_allocation_or_free_traps, allocation)
TEST_OF(frames_restore_registers_and_report_calls, frames)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_is_defined_at_its_edges),
        cmocka_unit_test(drawing_checks_narrow_arguments),
        cmocka_unit_test(each_bad_access_traps_with_its_cause),
        cmocka_unit_test(each_bad_allocation_or_free_traps),
        cmocka_unit_test(frames_restore_registers_and_report_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
