/* random_api.c - random calls of the guest API. */
#include "random_generator.h"
#include "random_program.h"

void write_api_call(Generator *g)
{
    static const char *const calls[] = {
        "api_putString('text ');",
        "api_putString('');",
        "api_putStringDec('\\1 ', $v, 11, 1);",
        "api_putStringHex_2('\\1:\\1\\n', R2E, 8, 6, $v, 4, 6);",
        "R3D = ($e & 63) + 32; api_putcharRxx(R3D);",
        "R3D = ($v & 15) + 16; api_putcharRxx(R3D);",
        "api_inkey($d, 2);",
        "api_inkey(R3D, 3); $d $x R3D;",
        "api_inkey(R3D, 0); $d $x R3D + R31;",
        "api_rand(R3D, $v & 0xFFFF); $d $x R3D;",
        "api_rand($d, 0x7FFFFFFF);",
        "api_sleep(0, $v & 3);",
        "R30 = 0x13 + $z; R31 = 99; PCALL(P2F); $d $x R30;",
        "P34 = P2F; R30 = 0x13; R31 = 9; PCALL(P34); $d $x R30;",
    };
    static const char *const risky_calls[] = {
        "R3D = $v & 511; api_putcharRxx(R3D);",
        "R3D = $v & 7; api_putcharRxx(R3D);",
        "api_rand($d, ($v & 3) - 1);",
        "if (($e & 3) == 0) { api_exit($v & 63); }",
    };
    put(g, "%s", slips(g) ? ONE_OF(g, risky_calls) : ONE_OF(g, calls));
    if (g->reads_leftovers)
        put(g, "ALU(WRAP LOOSE, OP_ADD, 32, R2E, R2E, R%02X);", between(g, 0x30, 0x3F));
}

void write_drawing(Generator *g)
{
    static const char *const inks[] = {
        "MODE_COL24, $v",    "MODE_COL24, $v",          "MODE_COL3, $v & 7",  "MODE_COL24 | MODE_XOR, $v",
        "3 + ($v & 12), $v", "MODE_COL15, $v & 0x7FFF", "MODE_MON8, $v & 255"};
    put(g, "R3E = R%02X;", index_between(g, 0, WINDOW_WIDTH));
    int y = index_between(g, 0, WINDOW_HEIGHT);
    const char *ink = slips(g) ? "MODE_COL3, $v & 15" : ONE_OF(g, inks);
    if (chance(g, 85))
        put(g, "api_drawPoint(%s, R3E, R%02X);", ink, y);
    else
        put(g, "api_drawLine(%s, 1, 2, R3E, R%02X);", ink, y);
}

void write_file_use(Generator *g)
{
    Scope outer = g->scope;
    int size = (int)strlen(RANDOM_PROGRAM_INPUT);
    Array file = {hold_pointer(g), T_UINT8, size, 0, size, .is_read_only = true};
    put(g, "junkApi_fileRead($d, P%02X, 1);", file.pointer);
    add_array(g, file);
    g->scope.depth++;
    write_statements(g, 3);
    int offset = index_between(g, 0, size - 3);
    put(g, "PADD(32, P35, T_UINT8, P%02X, R%02X); %s", file.pointer, offset,
        chance(g, 50) ? "api_putString2(4, P35);" : "junkApi_fileWrite(2, 4, P35);");
    g->scope = outer;
}

static void format_integer(Generator *g)
{
    static const char *const conversions[] = {"d", "+8d", "u", "#x", "-12X", "b", ".3o", "hhx", "w40d"};
    int reg = member_of(g, g->values | g->narrows | g->wides);
    put(g, "api_printf(\"%%%s %%*d%%c\", R%02X, $v & 7, $e, 32);", ONE_OF(g, conversions), reg);
}

static void format_float(Generator *g)
{
    int reg = between(g, 0, g->scale->floats - 1);
    put(g, "api_printf(\"%%.17w%d%c %%s\", F%02X, \"and \");", float_width(g, reg), "feg"[between(g, 0, 2)],
        reg);
}

void write_formatting(Generator *g)
{
    Array array = any_array(g);
    bool is_text = array.type == T_UINT8 && array.first_written == 0 && array.end_written > 0;
    switch (between(g, 0, 6)) {
    case 0: format_float(g); break;
    case 1:
        put(g, "PADD(32, P35, %s, P%02X, R2F); api_printf(\"%%p %%p\\n\", P35, P2F);", type_name(&array),
            array.pointer);
        break;
    case 2: put(g, "api_clock(R3D); WRAPPING ADD(32, $d, $v, R3D);"); break;
    case 3:
        if (is_text || slips(g))
            put(g, "api_printf(\"%%.%ds\", P%02X);", array.end_written + slips(g), array.pointer);
        break;
    case 4:
        put(g, "api_drawPrintf(MODE_COL24 | MODE_XOR, $v, 1, 1, %d, 0, \"%%x\", $v);", between(g, 0, 9));
        break;
    default: format_integer(g);
    }
}

/* The API stores into a fresh array, between the program's own accesses. */
static void read_block(Generator *g)
{
    int length = between(g, 2, 9);
    put(g, "api_malloc(P35, T_UINT8, %d); R3D = 7; SMEM0(32, R3D, T_UINT8, P35);", length);
    put(g, "LMEM0(32, $d, T_UINT8, P35); api_readBytes(R3D, %d, P35);", length + slips(g));
    put(g, "LMEM0(32, R3E, T_UINT8, P35); $d $x R3E; R3D -= %d;", !slips(g));
    put(g, "if (R3D > 0) { PALMEM0(32, R3E, T_UINT8, P35, R3D); $d $x R3E; } api_mfree(P35, T_UINT8, %d);",
        length);
}

void write_block_transfer(Generator *g)
{
    Array array = any_array(g);
    int count = written_count(&array);
    if (count == 0 || !is_narrow_type(array.type)) {
        read_block(g);
        return;
    }
    put(g, "PADDI(32, P35, %s, P%02X, %d);", type_name(&array), array.pointer,
        array.first_written + slips(g));
    int width = between(g, 1, count < WINDOW_WIDTH ? count : WINDOW_WIDTH);
    if (array.type != T_UINT8)
        put(g, "api_drawPixels(MODE_COL24 | 16, %d, %d, %d, $v & 7, $v & 7, P35);", width, width,
            count / width);
    else if ((!array.is_read_only || slips(g)) && chance(g, 50))
        put(g, "api_readBytes($d, %d, P35);", count);
    else
        put(g, "api_writeBytes(%d, P35);", count);
}
