/* code.h - a program's machine code as it is put together, for any target.
 *
 * Instructions go straight into `bytes`. What depends on a label is a *link* between them, which gets its
 * size and contents once everything is there. */
#ifndef OSE_JIT_CODE_H
#define OSE_JIT_CODE_H

#include "bytecode/disassemble.h"
#include "jit/jit.h"
#include "jit/site.h"

typedef uint32_t CodeLabel;

typedef struct {
    uint32_t offset; /* in `bytes`, and after code_settle in the finished code */
    uint32_t links_before;
} LabelPlace;

#define LINK_PADDING UINT32_MAX
#define LINK_ADDRESS (UINT32_MAX - 1)

typedef struct {
    uint32_t offset;
    CodeLabel label;
    uint32_t form; /* LINK_PADDING, LINK_ADDRESS, or the target's own */
    uint8_t size;
} Link;

/* Where one value of a paused function's state is. */
typedef struct {
    int64_t place; /* the register, the offset in the frame, or the constant */
    uint8_t kind;  /* a LocationKind */
    uint8_t type;
} HeldValue;

typedef struct {
    uint32_t address; /* as in a ReturnPoint */
    bool may_be_jumped_to;
    JitPlace place;
} LineStart;

/* What a return address on the native stack stands for. */
typedef struct {
    uint32_t address; /* a CodeLabel, and in the finished code its offset */
    uint32_t frame_size;
    Site site;
    bool is_outermost;      /* its function was entered from C */
    const HeldValue *state; /* two for each register of each continuation, innermost first */
} ReturnPoint;

/* The code of a function, or of one region of it. */
typedef struct {
    uint32_t address;  /* as in a ReturnPoint */
    uint32_t function; /* in the flow */
    uint32_t frame_size;
    uint32_t first_line; /* among the LineStarts */
    bool is_outermost;
    const OseLoop *loops;
} JitUnit;

typedef struct {
    Arena *arena;
    Arena *lasting; /* for what return points point at */
    ByteVec bytes;
    VEC(LabelPlace) labels;
    VEC(Link) links;
    VEC(ReturnPoint) returns; /* in order of address */
    VEC(LineStart) lines;     /* likewise */
    VEC(JitUnit) units;       /* likewise */
    Text *listing;            /* or NULL */
    Lines source_lines;       /* for the listing */
} Code;

/* Returns the first of `count` new labels. */
CodeLabel code_labels(Code *code, uint32_t count);
void code_bind(Code *code, CodeLabel label);
/* The same, without showing in the listing. */
void code_mark(Code *code, CodeLabel label);
void code_link(Code *code, uint32_t form, unsigned size, CodeLabel label);
/* Appends the address that the label will have. */
void code_address(Code *code, CodeLabel label);
/* Appends `size` bytes, the lowest first. */
void code_number(Code *code, uint64_t number, unsigned size);

#endif
