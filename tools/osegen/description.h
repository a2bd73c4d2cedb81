/* description.h - a virtual machine as a .vmg file describes it: stacks, prefixes and instructions. */
#ifndef OSEGEN_DESCRIPTION_H
#define OSEGEN_DESCRIPTION_H

#include "source.h"
#include "table.h"

typedef struct IndexFunction IndexFunction;

typedef struct {
    uint32_t number; /* in order of declaration; the instruction stream is 0 */
    const char *pointer;
    const char *cell_type;
    const IndexFunction *transform; /* NULL for a stack that grows downward */
} Stack;

/* How an item's name starts. A type prefix gives its C type and default stack; a stack prefix, which has only
 * a name and a stack, comes before that and overrides the stack. */
typedef struct {
    const char *name;
    const Stack *stack;
    const char *c_type;
    int cells;
} Prefix;

typedef struct {
    VEC(const Stack *) stacks;
    Table prefixes;
    size_t longest_prefix;
    bool optimises_stores;
} Declarations;

typedef struct Item {
    const char *variable;
    const Prefix *type;
    const Stack *stack;
    bool is_output;
    long cell;                /* its cell nearest the top of the stack, or the start of the stream */
    const struct Item *first; /* the first item of the effect with this variable: perhaps itself */
} Item;

/* The cells that an instruction takes from one stack and leaves on it. */
typedef struct {
    long in;
    long out;
} Effect;

typedef struct Instruction {
    const char *name;
    const char *c_name;
    Cursor place;
    uint32_t number;

    /* A simple instruction. */
    VEC(Item) items;     /* inputs, then outputs */
    VEC(Effect) effects; /* by stack number, for the stacks declared before it */
    const Line *code;
    size_t code_length;
    bool jumps;      /* its code has SET_IP */
    bool ends_early; /* its code has INST_TAIL */
    bool ends_block; /* its code has SUPER_END */

    /* A superinstruction. */
    VEC(const struct Instruction *) components;
    const struct Instruction *prefix; /* the instruction for all components but the last */
} Instruction;

typedef struct {
    Declarations declarations;
    VEC(const Instruction *) instructions; /* by number */
    Table by_name;
    Table by_c_name;
} Description;

static inline bool is_stream(const Stack *stack)
{
    return stack->number == 0;
}

static inline bool is_super(const Instruction *instruction)
{
    return instruction->components.count > 0;
}

Effect effect_on(const Instruction *simple, const Stack *stack);

/* A superinstruction's last component, or a simple instruction itself. */
const Instruction *last_part(const Instruction *instruction);

/* Whether the C code of a simple instruction has this whole identifier, if only in a comment. */
bool code_uses_name(const Instruction *simple, const char *name);

/* Adds the item spelt `word` to the effect of `simple`, or reports what is wrong with it. */
void add_item(Source *source, const Declarations *declarations, Instruction *simple, Cursor place,
              const char *word, bool is_output);

/* Once all items are added, gives them their cells and the instruction its effects. */
void lay_out_items(Arena *arena, const Declarations *declarations, Instruction *simple);

#endif
