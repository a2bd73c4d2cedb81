/* aska_code_test.c - the instructions that ASKA source becomes. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/listing.h"
#include "support/testing.h"

/* The instructions, each followed by one space, without comments. */
static char *instructions_of(Module *module, bool with_line_records)
{
    char *listing = listing_of(module);
    char *end = listing;
    for (char *line = strchr(listing, '\n') + 1, *next; *line != '\0'; line = next) {
        next = strchr(line, '\n') + 1;
        line += strspn(line, " ");
        size_t length = strcspn(line, "/\n");
        if (!with_line_records && strncmp(line, "LIDR", 4) == 0)
            continue;
        memmove(end, line, length);
        end += length;
        if (end[-1] != ' ')
            *end++ = ' ';
    }
    *end = '\0';
    ose_module_free(module);
    return listing;
}

static void assert_same_code(const char *source, const char *plain, bool with_line_records)
{
    char text[1024];
    snprintf(text, sizeof text, "Int32s a:R01, b:R02, c:R03; VPtr p:P01, q:P02; %s", source);
    char *found = instructions_of(compile_text(text), with_line_records);
    snprintf(text, sizeof text, "VERBATIM(); %s", plain);
    char *expected = instructions_of(compile_text(text), true);
    if (strcmp(found, expected) != 0)
        fail_msg("%s\n   gives %s\n    not %s", source, found, expected);
    free(found);
    free(expected);
}

// clang-format off
static const char *const selections[][2] = {
    {"a = 010 + 0X1_0 + 'ab';",  "LIMM(32, R01, 0x617C);"},
    {"a = '\\1.2\\x41.\\.';",    "LIMM(32, R01, 0x013241);"},
    {"a = a; a = b; p = q;",     "OR(32, R01, R02, R02); PCP(P01, P02);"},
    {"a = c + b; c += b;",       "ADD(32, R01, R02, R03); ADD(32, R03, R03, R02);"},
    {"a = 3 < b; a = c <= b;",   "CMPGI(32, 32, R01, R02, 3); CMPGE(32, 32, R01, R02, R03);"},
    {"a = b + -2; a = b - -2;",  "SUBI(32, R01, R02, 2); ADDI(32, R01, R02, 2);"},
    {"a--; a = b * 8;",          "ADDI(32, R01, R01, -1); SHLI(32, R01, R02, 3);"},
    {"a = b / 4; a = b / -1;",   "DIVI(32, R01, R02, 4); MULI(32, R01, R02, -1);"},
    {"a = b ^ 3 ^ 1;",           "XORI(32, R01, R02, 2);"},
    {"a = (b + 5 - 2) * 2 << 1;", "ADDI(32, R01, R02, 3); SHLI(32, R01, R01, 2);"},
    {"a = b >> 20 >> 20;",       "SARI(32, R01, R02, 31);"},
    {"a = b * 0 + (c - c) + (b == b);", "LIMM(32, R01, -1);"},
    {"a = b / c * 0;",           "DIV(32, R01, R02, R03); MULI(32, R01, R01, 0);"},
    {"a = !0, b = !1, c = 0 && 1 / 0;", "LIMM(32, R01, -1); LIMM(32, R02, 0); LIMM(32, R03, 0);"},
    {"a = (b + 1) * (c + 2);",   "ADDI(32, R01, R02, 1); ADDI(32, R3B, R03, 2); MUL(32, R01, R01, R3B);"},
    {"a = a * b + R3B;",         "MUL(32, R3A, R01, R02); ADD(32, R01, R3A, R3B);"},
    {"a = %((b + 1) * c);",      "ADDI(32, R01, R02, 1); MUL(32, R01, R01, R03);"},
    {"{ Int32s a:R09 = 1; } a = 2;", "LIMM(32, R09, 1); LIMM(32, R01, 2);"},
    {"ADD(8, R10 + 1, a, b); _ DI();", "ADD(8, R11, R01, R02);"},
    {"PASMEM0(32, a, T_UINT8, p, b);", "PADD(32, P3F, T_UINT8, P01, R02); SMEM(32, R01, T_UINT8, P3F, 0);"},
    {"AFFINEI(16, a, 3, b, 4);", "MULI(16, R3E, R02, 3); ADDI(16, R01, R3E, 4);"},

    {"CND(a); b += 2;",          "LIMM(32, R3F, 2); CND(R01); ADD(32, R02, R02, R3F);"},
    {"CND(R3F); b += 2;",        "CND(R3F); JMP(0); JMP(1); LB0(0); ADDI(32, R02, R02, 2); LB0(1);"},
    {"CND(a); PREFIX(0); ADDI(8, b, b, 1);", "CND(R01); JMP(0); JMP(1); LB0(0);"
                                 "LIMM(8, R3F, 1); PREFIX(0); ADD(8, R02, R02, R3F); LB0(1);"},
    {"CND(a); DB(0x9E); p(q); p(p);", "CND(R01); PCP(P01, P02);"},
    {"DB(0xAF, 0x80); ADD(8, a, b, c);", "PREFIX(0); ADD(8, R01, R02, R03);"},
    {"do { if (a) break; b = 1; }", "CND(R01); JMP(0); LIMM(32, R02, 1); LB0(0);"},
    {"for (a = 2; a != 0; a--) {}", "REM02(0); LIMM(32, R01, 2); LB(2, 0); REM03(); ADDI(32, R01, R01, -1);"
                                 "CMPNEI(32, 32, R3F, R01, 0); CND(R3F); JMP(0);"},
    {"for (a = 5; a != 5; a += 2) {}", "LIMM(32, R01, 5); LB0(0); ADDI(32, R01, R01, 2);"
                                 "CMPNEI(32, 32, R3F, R01, 5); CND(R3F); JMP(0);"},

    {"LB0(9); LB0(7); NOP(); LB0(8); JMP(9); JMP(7);", "LB0(0); NOP(); JMP(0); JMP(0);"},
    {"LOCALLABELS(1); LB(1, LOCAL(0)); NOP(); LB(1, 0); JMP(2); GLOBALLABELS(2);",
                                 "LB(1, 0); NOP(); LB(1, 1); JMP(0);"},
    {"LOOP(); IF(); JMP(TOELSE); THEN0(); JMP(BREAK); ELSE(); continue0; ENDIF(); ENDLOOP();",
                                 "LB0(0); JMP(1); JMP(2); LB0(1); JMP(0); LB0(2);"},
    {"SWITCH(); JMP(BREAK); lbstk2(3, 2); LB0(lbstk1(3, 1)); JMP(lbstk1(3, 1)); lbstk3(3); ENDSWITCH();",
                                 "JMP(1); LB0(0); JMP(0); LB0(1);"},
    {"\n#define L_x 5\n goto x; LB0(L_x); y: PLIMM(p, L_y);", "JMP(0); LB0(0); LB(1, 1); PLIMM(P01, 1);"},
    {"DAT_SA(0, T_UINT1, 3); D1B(1); D2B(1); DAT_END();", "LB(1, 0); DATA(T_UINT1, 1, 0, 1);"},
    {"DAT_SA(0, T_UINT8, 8); DB%('\\12', \";\"); DDLE(0x01020304); DB(p); DAT_END();",
                                 "LB(1, 0); DATA(T_UINT8, 1, '2;', 4, 3, 2, 1, 0x41);"},
    {"",                         "NOP();"},
};

static const char *const line_records[][2] = {
    {"CND(a);\n b = 1;",         "LIDR(DR0, 2); CND(R01); LIMM(32, R02, 1);"},
    {"\n#define TWO a = 1; \\\n b = 2\n\n TWO;", "LIDR(DR0, 5); LIMM(32, R01, 1); LIMM(32, R02, 2);"},
    {"for (;; a = b) {\n b = 1;\n }", "LIDR(DR0, 1); LB0(0); LIDR(DR0, 2); LIMM(32, R02, 1);"
                                 "LIDR(DR0, 1); CP(32, R01, R02); JMP(0);"},
    {"CALL(f); a = 1;\n GLB(f);\n RET();", "LIDR(DR0, 1); PLIMM(P30, 0); JMP(1); ELB(0); LIDR(DR0, 1); LIMM(32, R01, 1);"
                                 "LIDR(DR0, 2); GLB(1); LIDR(DR0, 3); RET();"},
    {"LB(1, 0);\n DATA(T_UINT8);", "LIDR(DR0, 1); LB(1, 0); DATA(T_UINT8);"},
    {"\n#define NODBGINFO0\n a = 1;", "LIMM(32, R01, 1);"},
};
// clang-format on

static void statements_select_their_instructions(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(selections); i++)
        assert_same_code(selections[i][0], selections[i][1], false);
}

static void each_instruction_is_under_its_line(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(line_records); i++)
        assert_same_code(line_records[i][0], line_records[i][1], true);
}

/* In these, upstream's code is wrong, or picks another temporary. */
static bool differs_on_purpose(const char *path)
{
    static const char *const names[] = {"int-expression-precedence", "program-snake-game",
                                        "string-control-codes", "trap-string-longer-than-block"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strstr(path, names[i]) != NULL)
            return true;
    }
    return false;
}

static void conformance_sources_give_upstream_code(void **state)
{
    (void)state;
    glob_t found;
    assert_int_equal(glob("conformance/*.ask", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *path = found.gl_pathv[i];
        char built[256];
        snprintf(built, sizeof built, "%.*sose", (int)strlen(path) - 3, path);
        if (access(built, F_OK) != 0) /* upstream cannot build it */
            continue;
        char *ours = instructions_of(load_path(path, OSE_ASKA), false);
        char *theirs = instructions_of(load_path(built, OSE_PROGRAM_FILE), false);
        if ((strcmp(ours, theirs) != 0) != differs_on_purpose(path))
            fail_msg("%s", path);
        free(ours);
        free(theirs);
    }
    globfree(&found);
}

static void labels_are_named_after_their_macros(void **state)
{
    (void)state;
    Module *module =
        compile_text("#define L_fib LOCAL(0)\nLOCALLABELS(1); CALL(L_fib); beginFunc(L_fib); endFunc();");
    assert_int_equal(module->label_names.count, 1);
    assert_string_equal(module->label_names.items[0].name, "fib");
    assert_int_equal(module->label_names.items[0].number, module->labels.items[1].number);
    ose_module_free(module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statements_select_their_instructions),
        cmocka_unit_test(each_instruction_is_under_its_line),
        cmocka_unit_test(conformance_sources_give_upstream_code),
        cmocka_unit_test(labels_are_named_after_their_macros),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
