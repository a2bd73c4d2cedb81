/* access.h - the C that moves an item between its variable and its cells. */
#ifndef OSEGEN_ACCESS_H
#define OSEGEN_ACCESS_H

#include "output.h"

/* Where one side of an instruction's effect finds the cells of a stack; all zeros is the stack itself.
 * Inside a superinstruction, the cells nearest the top pass from one component to another in temporaries. */
typedef struct {
    long temporaries;   /* how many cells, from the top, are in temporaries */
    long top_temporary; /* the number of the top cell's; deeper ones count down */
    long shift;         /* added to the number of any other cell */
} View;

void emit_declaration(Output *output, const Item *item);
/* These two leave the line open. */
void emit_load(Output *output, const Item *item, View view);
void emit_store(Output *output, const Item *item, View view);
/* Prints " name=value" at run time. */
void emit_print(Output *output, const Item *item);

#endif
