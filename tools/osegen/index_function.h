/* index_function.h - Forth words on integers, which say where a stack keeps its cells. */
#ifndef OSEGEN_INDEX_FUNCTION_H
#define OSEGEN_INDEX_FUNCTION_H

#include "description.h"

enum { MOST_INDEX_STEPS = 1000 };

typedef struct IndexStep IndexStep;

struct IndexFunction {
    VEC(IndexStep) steps;
};

/* Appends a decimal integer or a built-in word. Returns false if `word` is neither. */
bool index_function_append(Arena *arena, IndexFunction *function, const char *word);
void index_function_append_call(Arena *arena, IndexFunction *function, const IndexFunction *callee);

/* Whether it turns one integer into one, in at most MOST_INDEX_STEPS. Only then can a stack use it. */
bool index_function_is_unary(const IndexFunction *function);

/* The subscript of the stack's pointer for the cell that is `cell` below the top. */
long long stack_subscript(const Stack *stack, long cell);

#endif
