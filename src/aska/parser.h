/* parser.h - build the syntax tree of a whole program. */
#ifndef OSE_ASKA_PARSER_H
#define OSE_ASKA_PARSER_H

#include "aska/preprocessor.h"
#include "aska/syntax.h"

/* The tree is of use only if no error has been reported. */
Program parse_program(Preprocessor *preprocessor);

#endif
