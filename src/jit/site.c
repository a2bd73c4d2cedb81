#include "jit/site.h"

#include "runtime/api.h"

#define AS_INFO(name, function, result, properties)                                                          \
    {#function, (void (*)(void))(function), result, properties},
const HelperInfo helper_table[HELPER_COUNT] = {HELPERS(AS_INFO)};
