/* names.h - the symbol table: one record for each distinct identifier, holding all that it can mean.
 *
 * Keywords, registers and the header's constants are recognised when a name is first seen, so a compilation
 * pays only for the names that its program uses. */
#ifndef OSE_ASKA_NAMES_H
#define OSE_ASKA_NAMES_H

#include "front/expr.h"
#include "front/numerals.h"
#include "front/spelling.h"

/* A register's code is its class plus its number. */
typedef enum {
    CLASS_INTEGER = 0x00,
    CLASS_POINTER = 0x40,
    CLASS_FLOAT = 0x80,
    CLASS_DEBUG = 0xC0,
    CLASS_MASK = 0xC0,
    NUMBER_MASK = 0x3F
} RegisterClass;

/* In an inline array, this plus n stands for the value of Rn. */
#define API_REG 0x80520000U

typedef enum {
    WORD_PLAIN,
    WORD_REGISTER,
    WORD_CONSTANT,
    WORD_NULL,
    /* Keywords. These four start a declaration. */
    WORD_TYPE,
    WORD_STATIC,
    WORD_EXPORT,
    WORD_IMPORT,
    WORD_IF,
    WORD_ELSE,
    WORD_SWITCH,
    WORD_CASE,
    WORD_DEFAULT,
    WORD_FOR,
    WORD_DO,
    WORD_WHILE,
    WORD_BREAK,
    WORD_CONTINUE,
    WORD_CONTINUE0,
    WORD_GOTO,
    WORD_RETURN
} Word;

typedef struct Macro Macro;
typedef struct Binding Binding;
typedef struct Builtin Builtin;

typedef struct Name {
    struct Name *next; /* in its bucket */
    Macro *macro;
    Binding *binding; /* the innermost in scope */
    Function *function;
    const Builtin *builtin; /* once it has been called */
    uint32_t label;         /* 1 + its LabelId, once it has named a label */
    int32_t value;          /* a register's code, a constant, or a Type */
    uint32_t hash;
    uint32_t length;
    uint16_t parameter; /* 1 + its index, in the macro that is being defined */
    uint8_t word;
    bool yields;   /* the first revisions did not reserve this word */
    bool reported; /* as undeclared */
    char text[];
} Name;

/* Start one as (Names){.arena = arena}. */
typedef struct {
    Arena *arena;
    Name **buckets;
    uint32_t bucket_count;
    uint32_t count;
    bool is_rev1; /* see dialect.h */
} Names;

Name *name_intern(Names *names, const char *text, size_t length);
Name *name_of(Names *names, const char *text);

static inline bool name_is_keyword(const Name *name)
{
    return name->word >= WORD_TYPE;
}

void offer_known_words(Speller *speller, Word word);
/* If the word is one of C's that ASKA lacks, gives advice that no later offer replaces. */
bool advise_on_c_word(Speller *speller);

#endif
