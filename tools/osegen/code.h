/* code.h - finds where the C code of a simple instruction ends, and warns of the usual slips in it. */
#ifndef OSEGEN_CODE_H
#define OSEGEN_CODE_H

#include "description.h"

/* Reads what follows the header of `simple`, from line index `start`. Returns the index after it. */
uint32_t read_code(Source *source, uint32_t start, Instruction *simple);

#endif
