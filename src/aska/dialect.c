/* dialect.c - the ASKA of the first revision: how it is recognised, and its header.
 *
 * Nearly all of the difference is macros. A macro does not expand inside itself, so `ADD` can simply give
 * today's ADD its width. What the instructions then do differently is rev1_translate's business. */
#include "aska/dialect.h"

#include "base/text.h"
#include "bytecode/rev1.h"

// clang-format off
static const char *const header_lines[] = {
    "int32s SInt32",
    "continue continue0",
    "beginFunc(label) beginFunc0(label, 32, 32, 32, 0, 64, 0)",
    "endFunc() endFunc0(32, 32, 32, 0, 64, 0)",
    "OPSWP(...)",

    "JUNK_BLOCK(...) do { __VA_ARGS__; } while (0)",
    "JUNK_CALL(number, ...) JUNK_BLOCK(R30 = number; __VA_ARGS__; PCALL(P28))",
    "JUNK_4(a, b, c, d) R31 = a; R32 = b; R33 = c; R34 = d",
    "JUNK_6(a, b, c, d, e, f) JUNK_4(a, b, c, d); R35 = e; R36 = f",
    "JUNK_TEXT(length, s) REM38(6, 0, T_UINT8, length, P31); DB%(s, 0)",
    "JUNK_CHARACTERS(length, ...) REM38(4, 1, T_UINT8, length, P31); DDBE(__VA_ARGS__, 0)",
    "JUNK_NUMBER(length, base, width, options) REM38(1, 3, T_SINT32, length, P32);"
        " DDBE(4, base, width, options, API_REG + R39)",
    "JUNK_PUT(s) JUNK_CALL(0xFF07, JUNK_TEXT(R31, s))",
    "JUNK_PUT_CHARACTERS(...) JUNK_CALL(0xFF07, JUNK_CHARACTERS(R31, __VA_ARGS__))",
    "JUNK_PUT_NUMBER(base, s, r, width, options) JUNK_BLOCK(R39 = r;"
        " JUNK_CALL(0xFF09, JUNK_TEXT(R31, s); JUNK_NUMBER(R32, base, width, options)))",
    "JUNK_DRAW(m, sx, sy, x, y, c, s)"
        " JUNK_CALL(0xFF48, JUNK_6(m, sx, sy, x, y, c); JUNK_TEXT(R37, s))",
    "JUNK_DRAW_NUMBER(base, m, sx, sy, x, y, c, s, r, width, options)"
        " JUNK_CALL(0xFF4C, JUNK_6(m, sx, sy, x, y, c); R39 = r; JUNK_TEXT(R37, s);"
        " JUNK_NUMBER(R38, base, width, options))",

    "junkApi_putString2(n, p) JUNK_CALL(0xFF07, R31 = n; P31 = p)",
    "junkApi_putcharRxx(r) junkApi_putchar(r)",
    "junkApi_putchar(c) JUNK_BLOCK(R38 = c; JUNK_PUT_CHARACTERS(API_REG + R38))",
    "junkApi_putchar2(a, b) JUNK_BLOCK(R38 = a; R39 = b; JUNK_PUT_CHARACTERS(API_REG + R38, API_REG + R39))",
    "junkApi_putchar3(a, b, c) JUNK_BLOCK(R38 = a; R39 = b; R3A = c;"
        " JUNK_PUT_CHARACTERS(API_REG + R38, API_REG + R39, API_REG + R3A))",
    "junkApi_putchar4(a, b, c, d) JUNK_BLOCK(R37 = a; R38 = b; R39 = c; R3A = d;"
        " JUNK_PUT_CHARACTERS(API_REG + R37, API_REG + R38, API_REG + R39, API_REG + R3A))",
    "junkApi_writeStdout(n, p) JUNK_CALL(0xFF05, R31 = n; P31 = p)",

    "junkApi_openWin(w, h) JUNK_CALL(0xFF40, R31 = w; R32 = h)",
    "junkApi_flushWin(w, h, x, y) JUNK_CALL(0xFF41, JUNK_4(w, h, x, y))",
    "junkApi_drawPoint(m, x, y, c) JUNK_CALL(0xFF44, JUNK_4(m, x, y, c))",
    "junkApi_drawLine(m, x0, y0, x1, y1, c) JUNK_CALL(0xFF45, JUNK_6(m, x0, y0, x1, y1, c))",
    "junkApi_fillRect(m, w, h, x, y, c) JUNK_CALL(0xFF46, JUNK_6(m, w, h, x, y, c))",
    "junkApi_fillOval(m, w, h, x, y, c) JUNK_CALL(0xFF47, JUNK_6(m, w, h, x, y, c))",
    "junkApi_drawRect(m, ...) junkApi_fillRect((m) | 0x20, __VA_ARGS__)",
    "junkApi_drawOval(m, ...) junkApi_fillOval((m) | 0x20, __VA_ARGS__)",
    "junkApi_drawString2(m, sx, sy, x, y, c, n, p)"
        " JUNK_CALL(0xFF48, JUNK_6(m, sx, sy, x, y, c); R37 = n; P31 = p)",
    "junkApi_drawChar(m, sx, sy, x, y, c, character)"
        " JUNK_CALL(0xFF48, JUNK_6(m, sx, sy, x, y, c); R38 = character; JUNK_CHARACTERS(R37, API_REG + R38))",

    "jnukApi_exit(status) JUNK_CALL(0xFF06, R31 = status)",
    "junkApi_exit(status) jnukApi_exit(status)",
    "junkApi_sleep(options, ms) JUNK_CALL(0xFF42, R31 = options; R32 = ms)",
    "junkApi_inkey(d, m) JUNK_BLOCK(JUNK_CALL(0xFF43, R31 = m); d = R30)",
    "junkApi_rand(d, max) JUNK_BLOCK(JUNK_CALL(0xFF49, R31 = max); d = R30)",
    "junkApi_randSeed(seed) JUNK_CALL(0xFF4A, R31 = seed)",
    "junkApi_getSeed(d) JUNK_BLOCK(JUNK_CALL(0xFF4B,); d = R30)",
    "junkApi_fopenRead(size, p, argument) JUNK_BLOCK(JUNK_CALL(0xFF01, R31 = argument); size = R30; p = P31)",
    "junkApi_fopenWrite(argument, size, p) JUNK_CALL(0xFF02, R31 = argument; R32 = size; P31 = p)",
    "junkApi_allocBuf(p) JUNK_BLOCK(JUNK_CALL(0xFF03,); p = P31)",
    "junkApi_malloc(p, type, length) JUNK_BLOCK(R38 = type; R39 = length; MALLOC(32, 32, p, R38, R39))",
    "junkApi_bitblt(...) JUNK_CALL(0xFF4D,)",
    "junkApi_jitc2(...) JUNK_CALL(0xFF08,)",
};

/* Each of these is defined once for each suffix, which only chose how a packer wrote the text. */
static const struct {
    char name[16];
    char body[32];
} text_macros[] = {
    {"putConstString", "JUNK_PUT("},
    {"putStringDec",   "JUNK_PUT_NUMBER(-1,"},
    {"putStringHex",   "JUNK_PUT_NUMBER(0,"},
    {"drawString",     "JUNK_DRAW("},
    {"drawStringDec",  "JUNK_DRAW_NUMBER(-1,"},
    {"drawStringHex",  "JUNK_DRAW_NUMBER(0,"},
};
static const char text_suffixes[][2] = {"", "0", "3", "5", "6"};

/* The instructions that now start with widths. Each name is followed by a space. */
static const struct {
    char parameters[16];
    char widths[8];
    const char *names;
} widthless[] = {
    {"a, b",          "32",     "LIMM CP "},
    {"a, b, c",       "32",     "OR XOR AND ADD SUB MUL SHL SAR DIV MOD "
                                "ORI XORI ANDI ADDI SUBI MULI SHLI SARI DIVI MODI "
                                "LMEM0 LMEM0PP SMEM0 SMEM0PP PCMPE PCMPNE PCMPL PCMPGE PCMPLE PCMPG "},
    {"a, b, c, d",    "32",     "LMEM SMEM PALMEM0 PASMEM0 PADD PADDI PDIF AFFINE AFFINEI "},
    {"a, b, c, d, e", "32",     "PALMEM PASMEM "},
    {"a, b, c",       "32, 32", "CMPE CMPNE CMPL CMPGE CMPLE CMPG TSTZ TSTNZ "
                                "CMPEI CMPNEI CMPLI CMPGEI CMPLEI CMPGI "},
};
// clang-format on

static const char *header_text(Arena *arena)
{
    Text text = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(header_lines); i++)
        text_printf(&text, "#define %s\n", header_lines[i]);
    for (size_t i = 0; i < COUNT_OF(text_macros); i++)
        for (size_t suffix = 0; suffix < COUNT_OF(text_suffixes); suffix++)
            text_printf(&text, "#define junkApi_%s%s(...) %s __VA_ARGS__)\n", text_macros[i].name,
                        text_suffixes[suffix], text_macros[i].body);
    for (size_t i = 0; i < COUNT_OF(widthless); i++) {
        const char *parameters = widthless[i].parameters;
        for (const char *name = widthless[i].names; *name != '\0'; name = strchr(name, ' ') + 1) {
            int length = (int)strcspn(name, " ");
            text_printf(&text, "#define %.*s(%s) %.*s(%s, %s)\n", length, name, parameters, length, name,
                        widthless[i].widths, parameters);
        }
    }
    return text_string(&text);
}

const SourceFile *dialect_enter(Preprocessor *pp)
{
    pp->names->is_rev1 = true;
    name_of(pp->names, "REVISION")->value = 1;
    name_of(pp->names, "P28")->value = CLASS_POINTER + (int32_t)rev1_pointer_register(REV1_REG_API);
    name_of(pp->names, "P2F")->value = CLASS_POINTER + (int32_t)rev1_pointer_register(REG_API);
    const char *text = header_text(pp->arena);
    return source_add_file(&pp->diagnostics->sources, "<revision 1>",
                           (OseBytes){(const uint8_t *)text, strlen(text)});
}

/* junkApi_fileRead and junkApi_fileWrite are the second revision's, despite their names. */
static bool is_telltale(const char *name)
{
    if (strcmp(name, "junkApi_fileRead") == 0 || strcmp(name, "junkApi_fileWrite") == 0)
        return false;
    return strcmp(name, "int32s") == 0 || strcmp(name, "jnukApi_exit") == 0 ||
           strncmp(name, "junkApi_", strlen("junkApi_")) == 0;
}

/* Most files are cleared by a search. The rest are lexed, since comments and quoted text do not count. */
bool dialect_is_used_by(Preprocessor *pp, const SourceFile *file)
{
    if (strstr(file->text, "int32s") == NULL && strstr(file->text, "kApi_") == NULL)
        return false;
    Lexer lexer = lexer_for(pp->diagnostics, pp->names, file);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;)
        if (token.kind == TOKEN_NAME && is_telltale(token.name->text))
            return true;
    return false;
}

void dialect_translate(Emitter *emitter)
{
    if (emitter->locals.count > 0 || emitter->has_arrays || emitter->static_data.count > 0)
        report_fatal(emitter->diagnostics, emitter->at,
                     "a program of the first revision has only 32-bit variables with register numbers");
    LabelId end = label_new(emitter);
    VEC_LAST(emitter->labels).placed = true;
    VEC_EACH (EmitterLabel, label, emitter->labels)
        label->may_be_global = true;
    Problem problem;
    if (!rev1_translate(emitter->diagnostics->task, emitter->module, end, &problem)) {
        emitter->diagnostics->muted = false;
        report_fatal(emitter->diagnostics, problem.origin, "%s", problem.cause);
    }
}
