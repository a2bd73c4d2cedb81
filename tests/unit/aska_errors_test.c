/* aska_errors_test.c - how the ASKA compiler refuses bad source. */
#include <stdlib.h>
#include <string.h>

#include "support/dice.h"
#include "support/ledger.h"
#include "support/testing.h"

static const char *read_include(void *context, const char *path, OseBytes *contents)
{
    (void)context;
    if (strcmp(path, "self.h") == 0)
        *contents = bytes_of_text("#include \"self.h\"\n");
    else if (strcmp(path, "bad.h") == 0)
        *contents = bytes_of_text("\nR00 = ;\n");
    else
        return "no such file";
    return NULL;
}

static OseStatus try_compiling(OseBytes source, const OseAllocator *allocator, OseError *error)
{
    OseLoadOptions options = {
        .name = "t.ask", .language = OSE_ASKA, .allocator = allocator, .read_include = read_include};
    OseModule *module = NULL;
    OseStatus status = ose_module_load(source, &options, &module, error);
    ose_module_free(module);
    return status;
}

static void assert_one_error(const char *source, const char *expected)
{
    OseError error = {0};
    if (try_compiling(bytes_of_text(source), NULL, &error) != OSE_REFUSED ||
        strstr(error.message, expected) == NULL ||
        strstr(strstr(error.message, "error: ") + 1, "error: ") != NULL)
        fail_msg("%.200s\nshould give only \"%s\", but gives\n%s", source, expected, error.message);
}

// clang-format off
static const char *const mistakes[][2] = {
    {"R00 = 1\nR01 = 2;",               "t.ask:1:8: error: expected ';' before 'R01'"},
    {"R00 = (1 + ;",                    "1:12: error: expected an expression before ';'"},
    {"if (R00 == 1 { R01 = 2; }",       "1:14: error: expected ')' before '{'"},
    {"do {\n R00 = 1;\n",               "1:4: error: this '{' has no '}'"},
    {"R00 = 1; }",                      "1:10: error: this '}' has no '{'"},
    {"else R00 = 1;",                   "1:1: error: this 'else' has no 'if'"},
    {"R00 = 12q;",                      "1:7: error: '12q' is not a decimal or hexadecimal integer"},
    {"R00 = 'a;\n",                     "1:7: error: this quote is not closed"},
    {"DB('\\q');",                      "unknown escape '\\q'"},
    {"R00 = \"a\";",                    "expected Int32s, but this is Int8u *"},
    {"R00 = 1 @ 2;",                    "1:9: error: '@' has no meaning"},
    {"/* \xC3\xA9 */ \xC3\xA9",         "1:9: error: only comments and quoted text"},
    {"\xFF\xFER",                       "1:1: error: the file is UTF-16"},
    {"\n /* open",                      "2:2: error: this comment has no end"},
    {"Int32s a:;",                      "1:10: error: expected an expression"},
    {"Int32s R00:R01;",                 "1:8: error: expected a variable's name"},
    {"Int32s a:P01;",                   "1:10: error: expected an integer"},

    {"R00 = x + 1; x = 2;",             "1:7: error: 'x' is not declared"},
    {"{ Int32s a:R00; } a = 1;",        "1:19: error: 'a' is not declared"},
    {"api_malloc(R00, T_UINT8, 1);",    "expected a pointer register"},
    {"LIMM(64, R00, 1 >>> 2);",         "'>>>' needs a width"},
    {"Int32s a[2] = 5;",                "an array starts as a list in braces"},
    {"Int32s n = 2; static Int32s a[n];", "the length of a static array must be a constant"},
    {"static Int32s a:R00;",            "a static variable has no register"},
    {"export Int32s a;",                "only a function can be exported or imported"},
    {"import void f() { }",             "an imported function has no body here"},
    {"beginFunc(f); void g() { } endFunc();", "this function is declared inside a beginFunc"},
    {"void f() { } R00 = f() + 1;",     "but this has no value"},
    {"goto;",                           "expected a label"},
    {"PREFIX(0);",                      "this prefix has no instruction after it"},
    {"CND(R00); CND(R01); R02 = 1;",    "CND cannot guard a label or another CND"},
    {"DATA(T_VPTR, 1, 2);",             "a block of pointers takes only its length"},
    {"DAT_SA0(a, T_VPTR, 1); DB(1); DAT_END();", "a block of pointers has no items"},
    {"api_nothing(1);",                 "'api_nothing' is not a function, an instruction or a macro"},
    {"ADD(32, R00, R01);",              "ADD takes 4 arguments, not 3"},
    {"ADD(32, R00, R01, 1);",           "1:19: error: expected an integer register"},
    {"ADD(257, R00, R01, R02);",         "1:5: error: the width of ADD is 257, not 0 to 256"},
    {"LIMM(40, R00, 1 << 39);",         "error: 549755813888 does not fit in 40 signed bits"},
    {"LIMM(64, R00, 1.5);",             "1:15: error: expected an integer, but this is a float"},
    {"LIMM(64, R00, 1 << 257);",        "error: the shift count is 257, not 0 to 256"},
    {"LIMM(64, R00, 1 / (2 - 2));",     "error: division by zero"},
    {"LIMM(64, R00, 1 << 256 << 256);", "error: this constant has more than 511 bits"},
    {"FLIMM(64, F00, 1e999);",          "1:16: error: '1e999' is too large for a float"},
    {"FLIMM(64, F00, 1.2.3);",          "1:16: error: '1.2.3' is not a float"},
    {"FLIMM(64, F00, 1.5 % 2);",        "error: a float constant takes only + - * and /"},
    {"WRAP(PCP(P01, P02));",            "1:6: error: WRAP needs an instruction that can take a prefix"},
    {"LMEM0(32, R00, T_F32, P01);",     "1:16: error: LMEM cannot access elements of T_F32"},
    {"ADDI(32, R00, R01, R02);",        "1:20: error: expected a constant"},
    {"\n R3F = R00 + R01;",             "2:2: error: ADD cannot have integer register 3F"},
    {"R00 = R3F + 1;",                  "1:7: error: R3F is needed"},
    {"P01 = R00;",                      "1:7: error: expected VPtr, but this is Int32s"},
    {"R00 = P01 + 1;",                  "1:7: error: expected an array or a typed pointer, but this is VPtr"},
    {"R00 + 0 = 2;",                    "only a variable, a register or an element can be assigned"},
    {"R00 = R01 / (2 - 2);",            "1:11: error: division by zero"},
    {"R00 = 1 << 32;",                  "the shift count is 32"},
    {"R00 = %(R00 * 2 + 1);",           "no register is left for a temporary"},
    {"api_putString(R00);",             "1:15: error: expected quoted text"},

    {"api_printf(R00);",                "1:12: error: expected a format in quotes"},
    {"api_printf(\"%d %-5s\", 1);",     "1:12: error: '%-5s' has no argument: the format takes 2, not 1"},
    {"api_printf(\"%d\", 1, 2);",       "1:21: error: the format has no conversion for this argument"},
    {"api_printf(\"%f\", R00);",        "1:18: error: '%f' takes a float, but this is an integer"},
    {"api_printf(\"%d\", \"a\");",      "'%d' takes an integer, but this is text"},
    {"api_printf(\"%*s\", P01, P01);",  "the * of '%*s' takes an integer, but this is a pointer"},
    {"api_printf(\"100%\");",           "'%' has no conversion letter"},
    {"api_printf(\"%3n\", P01);",       "'%3n' is not a conversion"},
    {"api_printf(\"%.99999999999d\", 1);", "has a width or precision over 32767"},
    {"api_printf(\"%w257d\", 1);",      "'%w257d' needs 1 to 256 bits"},
    {"api_printf(\"%hf\", F00);",       "'%hf' needs 32 or 64 bits"},
    {"api_printf(\"%ls\", P01);",       "'%ls' has a length"},

    {"if (R00) { }",                    "1:5: error: this condition is not a truth value; write 'x != 0'"},
    {"R00 = 2 && 4;",                   "1:7: error: this condition is not a truth value"},
    {"Int32s n:R00 = 1; while (n) n--;", "1:26: error: 'n' may hold more than truth values"},
    {"Int32s a:R00, b:R01; while (a) { a = b; b = 2; }", "1:29: error: 'a' may hold more"},
    {"Int32s a:R00, b:R01; a = b; R02 = !a;", "1:36: error: 'a' may hold more"},

    {"break;",                          "this is not inside any loop"},
    {"LOOP();",                         "this loop is never ended"},
    {"ENDIF();",                        "this is not inside any IF()"},
    {"R00 = 1;\n goto nowhere;",        "2:2: error: the label 'nowhere' is never defined"},
    {"LB0(3); LB0(3);",                 "1:9: error: label 3 is defined twice"},
    {"LOCALLABELS(2); LB0(LOCAL(2));",  "LOCAL(2) is outside the latest LOCALLABELS, which reserves 2"},
    {"do { CND(R00); }",                "1:6: error: CND has no statement after it"},
    {"PREFIX(0); NOP();",               "1:12: error: this statement has no instruction that can take a prefix"},
    {"DAT_SA(0, T_UINT8, 2); DB(1, 2, 3); DAT_END();", "1:1: error: this block has 2 elements, but its items give 3"},
    {"DAT_SA(0, T_F64, 1 << 28); DAT_END();", "more than 256 MiB of static data"},
    {"DB(0xF0);\n DB(0x94, 0x80);",     "2:2: error: these bytes are not valid code: they end inside"},
    {"REM38(0, 0, T_UINT8, R31, P31); DB('a');", "must end with 0"},
    {"NOP(); VERBATIM();",              "must come before all code"},

    {"Int32s count; cuont = 1;",         "1:15: error: 'cuont' is not declared; did you mean 'count'?"},
    {"R00 = MODE_COL42;",                "did you mean 'MODE_COL24'?"},
    {"api_drawline(0, 0, 0, 0, 0, 0);",  "did you mean 'api_drawLine'?"},
    {"add(32, R00, R00, R00);",          "did you mean 'ADD'?"},
    {"F00 = sqr(F00);",                  "did you mean 'sqrt'?"},
    {"void show() {} shwo();",           "did you mean 'show'?"},
    {"again: goto agian;",               "the label 'agian' is never defined; did you mean 'again'?"},
    {"int n;",                           "1:1: error: 'int' is not a type; did you mean 'Int32s'?"},
    {"printf(1);",                       "did you mean 'api_printf'?"},
    {"P01 = NULL;",                      "did you mean 'null'?"},
    {"const Int32s n;",                  "'const' is not a type; leave it out"},
    {"void f(int n) {}",                 "1:8: error: 'int' is not a type; did you mean 'Int32s'?"},
    {"enum { A; }",                      "'enum' is not a type; use #define"},
    {"Int32s (*f)();",                   "only a parameter can hold a function"},
    {"(void)R00;",                       "1:1: error: nothing can be cast to void"},
    {"void f(Int32s a[], Int32s n) {} f(P01, 3);", "'f' needs more arguments: a pointer"},
    {"void f(Int32s a[3]) {}",           "an array parameter gets its length from the call"},
    {"while (F00) {}",                   "a float is not a truth value"},
    {"export void f() {} static VPtr p = f;", "a library's global pointers start as null"},
    {"void f() {} R00 = R01 > 0 ? f() : f();", "this has no value"},
    {"static VPtr a[] = {\"a\", P01};",  "1:25: error: a static variable must start as a constant"},
    {"R00 = (int)F00;",                  "1:8: error: 'int' is not a type; did you mean 'Int32s'?"},
    {"Flaot64 x;",                       "did you mean 'Float64'?"},
    {"Int32s f() { retrun R00; }",       "did you mean 'return'?"},
    {"Int32s case = 1;",                 "1:8: error: 'case' is a keyword"},
    {"Int32s n; Int32s n;",              "1:18: error: 'n' is already declared in this block"},
    {"Int8u c;",                         "only the elements of an array can be Int8u; use Int32s"},
    {"void v;",                          "only a function can be void"},
    {"Int32s n = 1.5;",                  "1:12: error: expected Int32s, but this is Float64; a cast would truncate it"},
    {"Int32s n = 1 + 0x100000000;",      "this constant does not fit in Int32s"},
    {"F00 = F01 % 2;",                   "1:7: error: expected an integer, but this is Float64"},
    {"Int64s n = 1 << 64;",              "the shift count is 64, not 0 to 63"},
    {"Int32s *p = 0;",                   "expected Int32s *, but this is Int32s; write 'null'"},
    {"Int8u a[1]; Int32s **p = a;",      "expected Int32s **, but this is Int8u *"},
    {"Int32s *p; if (p) {}",             "a pointer is not a truth value; write 'p != null'"},
    {"Int32s *p; p = p * 2;",            "expected a number, but this is Int32s *"},
    {"Int32s n; R00 = n[0];",            "expected an array or a typed pointer, but this is Int32s"},
    {"Int32s n, *p = &n;",               "only an element of an array has an address"},
    {"Int32s a[2][2];",                  "an array has one dimension"},
    {"Int32s a[];",                      "needs a length or an initial value"},
    {"Int32s a[1] = {1, 2};",            "the array has room for 1 of these 2 values"},
    {"Int32s a[-1];",                    "the length is -1"},
    {"Int32s a[1], b[1]; a = b;",        "'a' is an array, and cannot be assigned"},
    {"Int32s n = {1};",                  "a list in braces can only be given for an array"},
    {"Int32s *p; R00 = len(p);",         "only an array has a known length"},
    {"P01 = malloc(1);",                 "malloc takes its type from a typed pointer"},
    {"static Int32s n = R00;",           "a static variable must start as a constant"},
    {"static Int8u a[] = {256};",        "this constant does not fit in Int8u"},
    {"static Int64s a[1 << 26];",        "more than 256 MiB of static data"},
    {"Int32s n; DB(n);",                 "'n' has no register number"},
    {"goto in; { Int8u a[1]; in: }",     "1:1: error: this jumps past the declaration of an array"},
    {"out: void f() { goto out; }",      "this jumps out of its function"},
    {"void f() { LB0(3); } JMP(3);",     "this jumps into a function"},
    {"void f() { in: PLIMM(P01, in); } f();", "a label inside a function can only be jumped to"},
    {"{ void f() {} }",                  "a function can be declared only outside all blocks"},
    {"void f() {} void f() {}",          "1:18: error: the function 'f' is defined twice"},
    {"void f(Int32s); void f(Int64s n) {}", "'f' was declared before with other types"},
    {"void f(); f();",                   "the label 'f' is never defined"},
    {"void f(Int32s n) {} f();",         "'f' takes 1 argument, not 0"},
    {"void f(Int32s a[]) {} f(P01);",    "this is a pointer, so its length must follow it"},
    {"void f(void g(Int32s)) {} f(f);",  "expected a function with the types of the parameter 'g'"},
    {"void f() {} R00 = f();",           "expected Int32s, but this has no value"},
    {"void f() { return 1; }",           "'f' returns no value"},
    {"Float32 f() { return; }",          "'f' returns Float32"},
    {"return;",                          "this 'return' is not inside a function"},
    {"void f(VPtr, VPtr, VPtr, VPtr, VPtr, VPtr, VPtr, VPtr, VPtr, VPtr, VPtr, VPtr);", "at most 11 pointers"},
    {"Int32s f() { return 2; } if (f()) {}", "'f' may hold more than truth values"},
    {"void f(Int32s on) { if (on) {} } f(1); f(2);", "'on' may hold more than truth values"},
    {"Int64s n = 2; if (n & 0x100000001) {}", "not a truth value"},
    {"switch (R00) { case 1: case 2 - 1: }", "an earlier case has this value too"},
    {"switch (R00) { default: default: }", "already has a default"},
    {"switch (R00) { case R01: }",       "a case must be a constant"},
    {"switch (R00) { case 1: continue; }", "this is not inside any loop"},
    {"case 1:",                          "a case must be directly in the block of a switch"},
    {"int32s n;",                        "a program of the first revision has only 32-bit variables"},

    {"#error stop here",                "1:2: error: #error stop here"},
    {"#bogus",                          "1:2: error: unknown directive"},
    {"#if 1\n",                         "1:2: error: this #if has no #endif"},
    {"#endif",                          "#endif has no #if"},
    {"#if 0\n#else\n#else\n#endif",     "3:2: error: #else comes after #else"},
    {"#if 1 / 0\n#endif",               "1:7: error: division by zero"},
    {"#if 1 2\n#endif",                 "1:7: error: expected an operator"},
    {"#define f(a, a)",                 "1:14: error: this parameter is named twice"},
    {"#define f(a) #b",                 "'#' must be followed by a parameter"},
    {"#define f(a) a\nf(1, 2)",         "2:1: error: the macro 'f' takes 1 argument, not 2"},
    {"#define f(a) a\nf(1",             "2:1: error: the arguments of the macro 'f' have no ')'"},
    {"#define f(a) a ## +\nf(1)",       "'##' makes '1+', which is not one token"},
    {"#if (1\n#endif",                  "expected ')' in this condition"},
    {"#if 1.5\n#endif",                 "expected an integer in this condition"},
    {"#if defined 1\n#endif",           "expected a macro's name in this condition"},
    {"#if 1 +\n#endif",                 "expected a value in this condition"},
    {"#define f(1) a",                  "expected a parameter's name"},
    {"#define f(a) a ##",               "'##' needs a token on each side"},
    {"#line",                           "#line needs a number"},
    {"#include \"none.h\"",             "1:10: error: cannot include 'none.h': no such file"},
    {"#include \"bad.h\"",              "bad.h:2:7: error: expected an expression"},
    {"#include \"self.h\"",             "includes are nested more than 64 deep"},
    {"#define t(x) x x x x x x x x\nt(t(t(t(t(t(t(t(;))))))))", "error: this macro expands to more than 1048576 tokens"},
};

/* Each is a start, a middle that is repeated, and the refusal. */
static const char *const excesses[][3] = {
    {"",                 "{",        "nested more than 256 deep"},
    {"R00 = ",           "(",        "nested more than 256 deep"},
    {"R00 = ",           "~",        "nested more than 256 deep"},
    {"",                 "R00 = ",   "nested more than 256 deep"},
    {"",                 "for(;;)",  "nested more than 256 deep"},
    {"R00 = 1",          "|| R01",   "nested more than 256 deep"},
    {"Int32s f",         "(Int32s",  "nested more than 256 deep"},
    {"#if ",             "(",        "nested more than 256 deep"},
};
// clang-format on

static void each_mistake_gives_one_error(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_one_error(mistakes[i][0], mistakes[i][1]);
}

static char *repeated(const char *start, const char *middle, unsigned count)
{
    char *text = malloc(strlen(start) + strlen(middle) * count + 1);
    assert_non_null(text);
    char *end = stpcpy(text, start);
    while (count-- > 0)
        end = stpcpy(end, middle);
    return text;
}

static void deep_nesting_is_refused(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(excesses); i++) {
        char *source = repeated(excesses[i][0], excesses[i][1], 20000);
        assert_one_error(source, excesses[i][2]);
        free(source);
    }
}

static void macros_cannot_multiply_a_long_token(void **state)
{
    (void)state;
    char *source = repeated("#define t(x) x x x x x x x x\n#define u(x) t(t(t(t(x))))\nu(", "a", 20001);
    source[strlen(source) - 1] = ')';
    assert_one_error(source, "the macros of this program expand to more than 64 MiB");
    free(source);
}

static void a_list_does_not_multiply_its_long_name(void **state)
{
    (void)state;
    char *name = repeated("Int32s x = 1; void f() { Int32s ", "a", 5000);
    char *start = repeated(name, "[] = {x", 1), *list = repeated(start, ", x", 5000);
    char *source = repeated(list, "}; } f();", 1);
    Ledger ledger = {0};
    OseLoadOptions options = {.language = OSE_ASKA, .allocator = LEDGER_ALLOCATOR(&ledger)};
    OseModule *module = NULL;
    assert_int_equal(ose_module_load(bytes_of_text(source), &options, &module, &(OseError){0}), OSE_OK);
    assert_in_range(ledger.held, 0, 10 << 20);
    ose_module_free(module);
    free(source);
    free(list);
    free(start);
    free(name);
}

static void a_report_shows_lines_carets_and_macros(void **state)
{
    (void)state;
    OseError error;
    try_compiling(bytes_of_text("#define bump(r) r += step\n\tbump(R00);\r\nP01 = 1;"), NULL, &error);
    assert_int_equal(error.line, 2);
    assert_string_equal(error.message, "t.ask:2:2: error: 'step' is not declared\n"
                                       "    2 | \tbump(R00);\n"
                                       "      | \t^\n"
                                       "t.ask:1:22: note: in the macro 'bump'\n"
                                       "    1 | #define bump(r) r += step\n"
                                       "      |                      ^\n"
                                       "t.ask:3:7: error: expected VPtr, but this is Int32s\n"
                                       "    3 | P01 = 1;\n"
                                       "      |       ^");
}

static void a_full_report_ends_with_a_whole_error(void **state)
{
    (void)state;
    OseError error;
    char *source = repeated("", "R00 = ;\n", 500);
    try_compiling(bytes_of_text(source), NULL, &error);
    assert_non_null(strstr(error.message, "t.ask:20:7: error"));
    assert_non_null(strstr(error.message, "^\nfurther errors are not shown"));
    free(source);
}

static void damaged_source_is_compiled_or_refused_with_a_place(void **state)
{
    (void)state;
    static const char noise[] = "(){},;:#%'\"\\/*=<&!?0xRP \n\x81";
    size_t size;
    char *original = read_path("../examples/bricks.ask", &size);
    char *source = malloc(size);
    assert_non_null(source);
    Dice dice = {1};
    for (int round = 0; round < 2000; round++) {
        memcpy(source, original, size);
        for (int change = 0; change <= round % 3; change++) {
            uint32_t at = roll(&dice, (uint32_t)size);
            source[at] = PICK(&dice, noise);
        }
        OseError error;
        size_t kept = round % 5 == 0 ? roll(&dice, (uint32_t)size) : size;
        if (try_compiling((OseBytes){(const uint8_t *)source, kept}, NULL, &error) != OSE_OK)
            assert_true(error.status == OSE_REFUSED && error.line > 0 &&
                        strncmp(error.message, "t.ask:", 6) == 0);
    }
    free(source);
    free(original);
}

static void running_out_of_memory_leaks_nothing(void **state)
{
    (void)state;
    char *source = repeated("#define say(x) api_putString(#x)\n", "if (R00 < 3) say(hello);\n", 300);
    OseStatus status = OSE_NO_MEMORY;
    unsigned attempts = 0;
    for (; status == OSE_NO_MEMORY; attempts++) {
        Ledger ledger = {.failing = attempts + 1};
        OseError error;
        status = try_compiling(bytes_of_text(source), LEDGER_ALLOCATOR(&ledger), &error);
        assert_int_equal(ledger.held, 0);
    }
    assert_int_equal(status, OSE_OK);
    assert_true(attempts > 3);
    free(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mistake_gives_one_error),
        cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(macros_cannot_multiply_a_long_token),
        cmocka_unit_test(a_list_does_not_multiply_its_long_name),
        cmocka_unit_test(a_report_shows_lines_carets_and_macros),
        cmocka_unit_test(a_full_report_ends_with_a_whole_error),
        cmocka_unit_test(damaged_source_is_compiled_or_refused_with_a_place),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
