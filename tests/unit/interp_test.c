/* interp_test.c - the interpreter's specialised instructions do what machine_step does.
 *
 * The programs are short and careless. Few registers, every width and prefix, and values at the edges make
 * the decoder's cases meet. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "osecpu_tools.h"
#include "support/dice.h"
#include "support/listing.h"
#include "support/running.h"
#include "support/testing.h"

enum { SEEDS = 6000, REGISTERS = 3 };

typedef struct {
    Dice dice;
    Text text;
    const char *type;
} Writer;

static const int32_t edges[] = {0,  0,  1,  1,    2,    3,       3,       5,         7,
                                8,  10, 31, 32,   127,  128,     255,     256,       65536,
                                -1, -2, -7, -128, -129, 1000003, 1 << 30, INT32_MAX, INT32_MIN};
static const char *const types[] = {"T_SINT32", "T_UINT32", "T_UINT8", "T_SINT8", "T_UINT16",
                                    "T_SINT16", "T_UINT4",  "T_SINT1", "T_SINT20"};

/* In a pattern, each of these letters after a $ stands for a fresh random choice. */
static void write_choice(Writer *writer, char letter)
{
    static const int widths[] = {32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 31, 16, 8, 1, 0};
    static const char *const operations[] = {"OR", "XOR", "AND", "ADD", "SUB", "MUL", "SHL", "SAR"};
    static const char *const relations[] = {"CMPE", "CMPNE", "CMPL", "CMPGE", "CMPLE", "CMPG"};
    static const char *const float_operations[] = {"FADD", "FSUB", "FMUL", "FDIV"};
    Dice *dice = &writer->dice;
    Text *text = &writer->text;
    switch (letter) {
    case 'r': text_printf(text, "R0%u", (unsigned)roll(dice, REGISTERS)); break;
    case 'f': text_printf(text, "F0%u", (unsigned)roll(dice, REGISTERS)); break;
    case 'p': text_printf(text, "P0%u", 1 + (unsigned)roll(dice, 2)); break;
    case 'k': text_printf(text, "0x%X", (unsigned)PICK(dice, edges)); break;
    case 'i': text_printf(text, "%d", (int)roll(dice, 5) - (roll(dice, 9) == 0)); break;
    case 'w': text_printf(text, "%d", PICK(dice, widths)); break;
    case 'v': text_printf(text, "%d", roll(dice, 12) == 0 ? 32 : 64); break;
    case 't': text_printf(text, "%s", roll(dice, 40) == 0 ? PICK(dice, types) : writer->type); break;
    case 'o': text_printf(text, "%s", PICK(dice, operations)); break;
    case 'd': text_printf(text, "%s", roll(dice, 2) == 0 ? "DIV" : "MOD"); break;
    case 'c': text_printf(text, "%s", PICK(dice, relations)); break;
    case 'x': text_printf(text, "%s", roll(dice, 2) == 0 ? "TSTZ" : "TSTNZ"); break;
    case 'a': text_printf(text, "%s", PICK(dice, float_operations)); break;
    default: /* a digit: perhaps a prefix, up to that one */
        if (roll(dice, 3) == 0)
            text_printf(text, "PREFIX(%u); ", (unsigned)roll(dice, letter - '0' + 1));
    }
}

static void write_pattern(Writer *writer, const char *pattern)
{
    for (; *pattern != '\0'; pattern++) {
        if (*pattern == '$')
            write_choice(writer, *++pattern);
        else
            text_append(&writer->text, pattern, 1);
    }
    text_append(&writer->text, "\n", 1);
}

static void write_steps(Writer *writer, uint32_t count)
{
    static const char *const patterns[] = {
        "LIMM(32, $r, $k);",
        "LIMM($w, $r, $i);",
        "$1$o($w, $r, $r, $r);",
        "R3F = $k; $1$o($w, $r, $r, R3F);",
        "R3F = $k; $o(32, $r, R3F, $r);",
        "$0$d($w, $r, $r, $r);",
        "R3F = $k; $0$d($w, $r, $r, R3F);",
        "CP($w, $r, $r);",
        "R3F = $k; SBX($w, $r, $r, R3F);",
        "$c($w, $w, $r, $r, $r);",
        "$x($w, 32, $r, $r, $r);",
        "$c(1, 32, R3F, $r, $r); CND(R3F); LIMM($w, $r, $i);",
        "$cI(32, 32, R3F, $r, $k); CND(R3F); R03++;",
        "R3F = $k; $c(32, 32, R3F, R3F, $r); CND(R3F); R03++;",
        "R3F = $k; $x(32, 32, R3F, $r, R3F); CND(R3F); R03++;",
        "CND($r); FLIMM0($v, $f, $k);",
        "$a($v, $f, $f, $f);",
        "FCP($v, $v, $f, $f);",
        "CNVIF($v, $w, $f, $r);",
        "$0CNVFI($w, $v, $r, $f);",
        "F$c($w, $v, $r, $f, $f);",
        "$1LMEM0($w, $r, $t, $p);",
        "$2SMEM0($w, $r, $t, $p);",
        "R04 = $i; PADD($w, P3F, $t, $p, R04); $1LMEM0($w, $r, $t, P3F);",
        "R04 = $i; PADD($w, P3F, $t, $p, R04); $2SMEM0($w, $r, $t, P3F);",
        "R02 &= 3; PADD(32, P3F, $t, $p, R02); $0SMEM0($w, $r, $t, P3F);",
        "PADDI($w, $p, $t, $p, $i);",
        "PCP($p, $p);",
    };
    while (count-- > 0)
        write_pattern(writer, PICK(&writer->dice, patterns));
}

/* The loop round the start hides its values from the decoder. The last line traps, and tells a width. */
static void write_program(Writer *writer)
{
    write_pattern(writer,
                  "#include \"osecpu_ask.h\"\n#define L_callee LOCAL(0)\nLOCALLABELS(1);\n"
                  "#define show(r) PREFIX(1); OR(32, R05, r, r); api_putStringHex('\\1 ', R05, 8, 0)\n"
                  "api_malloc(P01, $t, 9); api_malloc(P02, $t, 9);\n"
                  "for (R04 = 0; R04 != 8; R04++) {\n"
                  "    PASMEM0(32, R03, $t, P01, R04); PASMEM0(32, R03, $t, P02, R04);\n"
                  "    R00 = $k; R01 = $k; R02 = $i;\n"
                  "    FLIMM0(64, F00, $k); FLIMM1(64, F01, $k, 7); FLIMM0(64, F02, $i);\n"
                  "}");
    write_steps(writer, 1 + roll(&writer->dice, 4));
    if (roll(&writer->dice, 2) == 0)
        write_pattern(writer, "CALL(L_callee);");
    write_steps(writer, roll(&writer->dice, 3));
    write_pattern(writer, "show(R00); show($r); show(R03);\n"
                          "F$c(32, $v, R04, $f, $f); show(R04); LMEM0(32, R04, $t, $p); show(R04);\n"
                          "CP(32, R04, $r); api_exit(0);");

    static const char *const frames[] = {"32, 32, 16, 16, 64, 0", "2, 32, 2, 1, 64, 0", "3, 8, 0, 3, 32, 0"};
    const char *frame = PICK(&writer->dice, frames);
    text_printf(&writer->text, "GLB(L_callee);\n");
    write_steps(writer, roll(&writer->dice, 4) / 3);
    text_printf(&writer->text, "ENTER(%s);\n", frame);
    write_steps(writer, roll(&writer->dice, 4));
    text_printf(&writer->text, "LEAVE(%s);\n", frame);
    write_steps(writer, roll(&writer->dice, 4) / 3);
    write_pattern(writer, "PCP(P3F, P30);");
}

static void compare_one(Task *task, void *seed)
{
    Writer writer = {.dice = {*(uint32_t *)seed}, .text = {.arena = &task->scratch}};
    writer.type = PICK(&writer.dice, types);
    write_program(&writer);
    Module *module = compile_text(text_string(&writer.text));
    for (uint32_t others = 0; others <= OSE_PASS_FUNCTIONS; others += OSE_PASS_FUNCTIONS) {
        OseCompileOptions options = {.engine = OSE_ENGINE_INTERP, .passes_off = others};
        Transcript found = transcript_of(module, options, 0);
        options.passes_off |= OSE_PASS_FUSE;
        Transcript expected = transcript_of(module, options, 0);
        if (strcmp(found.text, expected.text) != 0) {
            fputs(text_string(&writer.text), stderr);
            fail_msg("expected:\n%s\nfound:\n%s", expected.text, found.text);
        }
    }
    ose_module_free(module);
}

static void specialised_instructions_agree_with_the_definition(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < SEEDS; seed++)
        in_task(compare_one, &seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(specialised_instructions_agree_with_the_definition)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
