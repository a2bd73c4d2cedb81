/* names.c - intern identifiers, and know the keywords, registers and constants among them. */
#include "aska/names.h"

#include <stdio.h>

#include "bytecode/api_table.h"

enum { FIRST_BUCKET_COUNT = 128 };

static const struct {
    char text[22];
    uint8_t word;
    bool yields;
    uint32_t value;
} known_words[] = {
    {"SInt32", WORD_TYPE, false, INT32_TYPE},
    {"Int32s", WORD_TYPE, false, INT32_TYPE},
    {"VPtr", WORD_TYPE, false, ANY_POINTER_TYPE},
    {"VoidPtr", WORD_TYPE, false, ANY_POINTER_TYPE},
    {"Float32", WORD_TYPE, true, FLOAT32_TYPE},
    {"Float64", WORD_TYPE, true, FLOAT64_TYPE},
    {"void", WORD_TYPE, true, VOID_TYPE},
    {"null", WORD_NULL, true, 0},
    {"static", WORD_STATIC, true, 0},
    {"export", WORD_EXPORT, true, 0},
    {"import", WORD_IMPORT, true, 0},
    {"switch", WORD_SWITCH, true, 0},
    {"case", WORD_CASE, true, 0},
    {"default", WORD_DEFAULT, true, 0},
    {"return", WORD_RETURN, true, 0},
    {"while", WORD_WHILE, true, 0},
    {"if", WORD_IF, false, 0},
    {"else", WORD_ELSE, false, 0},
    {"for", WORD_FOR, false, 0},
    {"do", WORD_DO, false, 0},
    {"break", WORD_BREAK, false, 0},
    {"continue", WORD_CONTINUE, false, 0},
    {"continue0", WORD_CONTINUE0, false, 0},
    {"goto", WORD_GOTO, false, 0},
    {"REVISION", WORD_CONSTANT, false, 2},
    {"API_REG", WORD_CONSTANT, false, API_REG},
    {"MODE_COL3", WORD_CONSTANT, false, 0},
    {"MODE_COL9", WORD_CONSTANT, false, 1},
    {"MODE_COL15", WORD_CONSTANT, false, 2},
    {"MODE_COL24", WORD_CONSTANT, false, 3},
    {"MODE_PSET", WORD_CONSTANT, false, 0x00},
    {"MODE_OR", WORD_CONSTANT, false, 0x04},
    {"MODE_XOR", WORD_CONSTANT, false, 0x08},
    {"MODE_AND", WORD_CONSTANT, false, 0x0C},
    {"MODE_MON8", WORD_CONSTANT, false, 0x100},
    {"INTERRUPT_TIMER", WORD_CONSTANT, false, INTERRUPT_TIMER},
    {"INTERRUPT_KEY", WORD_CONSTANT, false, INTERRUPT_KEY},
    {"INTERRUPT_SIGNAL", WORD_CONSTANT, false, INTERRUPT_SIGNAL},
    {"TRAP_NONE", WORD_CONSTANT, false, OSE_TRAP_NONE},
    {"TRAP_BAD_WIDTH", WORD_CONSTANT, false, OSE_TRAP_BAD_WIDTH},
    {"TRAP_RANGE_OVERFLOW", WORD_CONSTANT, false, OSE_TRAP_RANGE_OVERFLOW},
    {"TRAP_BAD_SHIFT", WORD_CONSTANT, false, OSE_TRAP_BAD_SHIFT},
    {"TRAP_DIVISION_BY_ZERO", WORD_CONSTANT, false, OSE_TRAP_DIVISION_BY_ZERO},
    {"TRAP_TYPE_MISMATCH", WORD_CONSTANT, false, OSE_TRAP_TYPE_MISMATCH},
    {"TRAP_OUT_OF_BOUNDS", WORD_CONSTANT, false, OSE_TRAP_OUT_OF_BOUNDS},
    {"TRAP_BAD_ACCESS", WORD_CONSTANT, false, OSE_TRAP_BAD_ACCESS},
    {"TRAP_API_ERROR", WORD_CONSTANT, false, OSE_TRAP_API_ERROR},
    {"TRAP_STACK_OVERFLOW", WORD_CONSTANT, false, OSE_TRAP_STACK_OVERFLOW},
    {"TRAP_STACK_MISMATCH", WORD_CONSTANT, false, OSE_TRAP_STACK_MISMATCH},
    {"TRAP_BAD_ALLOC", WORD_CONSTANT, false, OSE_TRAP_BAD_ALLOC},
    {"TRAP_BAD_FREE", WORD_CONSTANT, false, OSE_TRAP_BAD_FREE},
    {"TRAP_DEAD_POINTER", WORD_CONSTANT, false, OSE_TRAP_DEAD_POINTER},
    {"TRAP_UNINITIALISED", WORD_CONSTANT, false, OSE_TRAP_UNINITIALISED},
};

/* R00 to R3F, likewise with P and F, and DR0 to DR9. Returns -1 for any other name. */
static int32_t register_code(const Name *name)
{
    const char *text = name->text;
    if (name->length != 3 || text[2] >= 'a' || digit_value(text[2]) > 15)
        return -1;
    unsigned number = digit_value(text[1]) * 16 + digit_value(text[2]);
    if (text[0] == 'D' && text[1] == 'R' && text[2] <= '9')
        return CLASS_DEBUG + (text[2] - '0');
    if (number >= REGISTER_COUNT)
        return -1;
    switch (text[0]) {
    case 'R': return (int32_t)(CLASS_INTEGER + number);
    case 'P': return (int32_t)(CLASS_POINTER + number);
    case 'F': return (int32_t)(CLASS_FLOAT + number);
    default: return -1;
    }
}

/* T_SINT8 is spelt SInt8 or Int8s, and T_UINT8 is UInt8 or Int8u. */
static void recognise_integer_type(Name *name)
{
    if (name->word != WORD_PLAIN ||
        (strncmp(name->text, "Int", 3) != 0 && strncmp(name->text + 1, "Int", 3) != 0))
        return;
    for (unsigned element = T_SINT8; element < T_F32; element++) {
        char prefixed[16];
        snprintf(prefixed, sizeof prefixed, "%cInt%u", type_table[element].is_signed ? 'S' : 'U',
                 type_table[element].bits);
        if (strcmp(name->text, prefixed) == 0 || strcmp(name->text, type_name(TYPE_OF(element)).text) == 0) {
            name->word = WORD_TYPE;
            name->value = (int32_t)TYPE_OF(element);
            name->yields = true;
        }
    }
}

void offer_known_words(Speller *speller, Word word)
{
    for (size_t i = 0; i < COUNT_OF(known_words); i++) {
        if (known_words[i].word == word)
            speller_offer(speller, known_words[i].text);
    }
    for (unsigned element = T_SINT8; element < TYPE_COUNT; element++)
        speller_offer(speller,
                      word == WORD_TYPE ? type_name(TYPE_OF(element)).text : type_table[element].name);
}

static void recognise(Name *name)
{
    name->value = register_code(name);
    if (name->value >= 0) {
        name->word = WORD_REGISTER;
        return;
    }
    for (size_t i = 0; i < COUNT_OF(known_words); i++) {
        if (name->text[0] == known_words[i].text[0] && strcmp(name->text, known_words[i].text) == 0) {
            name->word = known_words[i].word;
            name->value = (int32_t)known_words[i].value;
            name->yields = known_words[i].yields;
        }
    }
    for (int32_t type = T_VPTR; name->text[0] == 'T' && type < TYPE_COUNT; type++) {
        if (strcmp(name->text, type_table[type].name) == 0) {
            name->word = WORD_CONSTANT;
            name->value = type;
        }
    }
    recognise_integer_type(name);
}

static void add_to_bucket(Names *names, Name *name)
{
    Name **bucket = &names->buckets[name->hash & (names->bucket_count - 1)];
    name->next = *bucket;
    *bucket = name;
}

static void grow(Names *names)
{
    Names old = *names;
    names->bucket_count = old.bucket_count == 0 ? FIRST_BUCKET_COUNT : old.bucket_count * 4;
    names->buckets = ARENA_ARRAY(names->arena, Name *, names->bucket_count);
    for (uint32_t i = 0; i < old.bucket_count; i++) {
        for (Name *name = old.buckets[i], *next; name != NULL; name = next) {
            next = name->next;
            add_to_bucket(names, name);
        }
    }
}

Name *name_intern(Names *names, const char *text, size_t length)
{
    if (names->count == names->bucket_count)
        grow(names);
    uint32_t hash = text_hash(text, length);
    for (Name *name = names->buckets[hash & (names->bucket_count - 1)]; name != NULL; name = name->next) {
        if (name->hash == hash && name->length == length && memcmp(name->text, text, length) == 0)
            return name;
    }
    Name *name = arena_array(names->arena, 1, sizeof *name + length + 1);
    memcpy(name->text, text, length);
    name->hash = hash;
    name->length = (uint32_t)length;
    recognise(name);
    add_to_bucket(names, name);
    names->count++;
    return name;
}

Name *name_of(Names *names, const char *text)
{
    return name_intern(names, text, strlen(text));
}
