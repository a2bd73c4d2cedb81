/* source.h - the files of a compilation, and positions in them.
 *
 * A position is one number. Low numbers are the bytes of the files, laid end to end. High numbers are the
 * tokens of macro expansions, which know both where they are spelt and where the macro was used. */
#ifndef OSE_FRONT_SOURCE_H
#define OSE_FRONT_SOURCE_H

#include "bytecode/module.h"

typedef uint32_t Position;

enum { MAX_SOURCE_BYTES = 64 << 20 }; /* of all files together; keeps positions and line records in range */

typedef struct {
    const char *name;
    const char *text; /* with no byte order mark or lone CR, and ended by a NUL */
    uint32_t size;
    Position start;
    uint32_t line_base;
    bool is_utf8; /* any other file is taken to be Shift-JIS */
    IndexVec line_starts;
} SourceFile;

typedef struct {
    const char *name;
    const Position *spellings; /* of each token of the body */
    uint32_t token_count;
    bool has_parameters;
} MacroSpelling;

typedef struct {
    const MacroSpelling *macro;
    Position start;
    Position use;
    Position root; /* the outermost use, which is in a file */
} Expansion;

typedef struct {
    Arena *arena;
    Module *module;
    VEC(SourceFile *) files;
    VEC(Expansion) expansions;
    IndexVec file_starts; /* these two are for searching */
    IndexVec expansion_starts;
} SourceMap;

typedef struct {
    const SourceFile *file;
    uint32_t line;   /* from 1 */
    uint32_t offset; /* of the byte in the file */
} Place;

/* Refuses the task if a program's main file is too large, or in UTF-16. */
void source_check(Task *task, const char *name, OseBytes source);

/* Copies the text into the module, which lists it among its sources. */
const SourceFile *source_add_file(SourceMap *map, const char *name, OseBytes contents);

/* Returns the position of the first token of the expansion; the others follow it. */
Position source_add_expansion(SourceMap *map, const MacroSpelling *macro, Position use);

/* The innermost expansion that holds this position, or NULL. */
const Expansion *source_expansion(const SourceMap *map, Position at);

/* Where the user wrote it: for the body of a macro, that is the outermost use. */
Place source_place(const SourceMap *map, Position at);

/* The length of the well-formed UTF-8 character that starts here, or 0. A NUL must end the text. */
unsigned utf8_length(const char *text);

#endif
