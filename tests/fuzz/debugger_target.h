/* debugger_target.h - runs a script of the debugger's commands, as `osecpu debug` does. */
#ifndef OSE_TESTS_FUZZ_DEBUGGER_TARGET_H
#define OSE_TESTS_FUZZ_DEBUGGER_TARGET_H

#include "fuzz/target.h"

/* Returns whether no command got a complaint. */
bool try_debugger_script(OseBytes script);

#endif
