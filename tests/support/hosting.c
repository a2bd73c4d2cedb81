/* hosting.c - the plug-in's source, and the host functions that it imports. */
#include "support/hosting.h"

#include <string.h>

#include "support/testing.h"

static const char plugin_source[] =
    "import Int64s scale(Int64s n, Float64 by);\n"
    "import Int32s total(Int32s a[]);\n"
    "import void stamp(Int32s a[]);\n"
    "import Int32s reenter();\n"
    "import void halt();\n"
    "void refuse(); IMPORT_CATCHING(refuse, \"refuse\", \":\");\n"
    "Int32s calls = 0, signals = 0, *kept;\n"
    "export Int32s count() { return ++calls; }\n"
    "export Int64s scaled(Int64s n, Float64 by) { return scale(n, by) + 1; }\n"
    "export Float32 half(Float32 x) { return x / 2; }\n"
    "export Int32s divide(Int32s a, Int32s b) { return a / b; }\n"
    "export Int32s sum(Int32s a[]) { return total(a); }\n"
    "export Int32s unwritten() { Int32s a[3]; a[0] = 1; return total(a); }\n"
    "export Int32s stamped() { Int32s a[3]; a[2] = 5; stamp(a); return a[0] + a[1] + a[2]; }\n"
    "export void keep(Int32s *p) { kept = p; }\n"
    "export Int32s peek(Int32s i) { return kept[i]; }\n"
    "export void poke(Int32s i) { kept[i] = 7; }\n"
    "export void release() { api_mfree(kept, T_SINT32, 4); }\n"
    "export Int32s caught() { refuse(); return R3B; }\n"
    "export Int32s nested() { return reenter(); }\n"
    "export void quit() { api_exit(3); }\n"
    "export void spin() { halt(); for (;;) { } }\n"
    "export void forever() { for (;;) { } }\n"
    "export Int32s hoard(Int32s n) { Int32s a[1000]; a[0] = n; return deeper(n) + a[0]; }\n"
    "Int32s deeper(Int32s n); IMPORT(deeper, \"descend\", \"i:i\");\n"
    "export Int32s descend(Int32s n) { if (n == 0) forever(); "
    "if (n < 0) return 1 / (n + 1); return hoard(n - 1); }\n"
    "export Int32s depth(Int32s n) { return n == 0 ? 0 : depth(n - 1) + 1; }\n"
    "export void note(Int32s number) { signals += number; }\n"
    "export Int32s await(Int32s n) {\n"
    "    api_setHandler(INTERRUPT_SIGNAL, \"note\"); while (signals < n) { } return signals; }\n"
    "export void fill(Int32s a[]) { for (Int32s i = 0; i < len(a); i++) a[i] = i; }\n"
    "for (Int32s i = 0; i < 5; i++) api_printf(\"%d\", calls);\n";

static void scale(OseInstance *instance, void *context, const OseValue *arguments, OseValue *results)
{
    (void)instance;
    (void)context;
    results[0].i = arguments[1].i * (int64_t)arguments[0].f;
}

static void total(OseInstance *instance, void *context, const OseValue *arguments, OseValue *results)
{
    (void)context;
    const int32_t *cells = ose_array_read(instance, arguments[0].p, OSE_INT32, arguments[1].i);
    for (int64_t i = 0; cells != NULL && i < arguments[1].i; i++)
        results[0].i += cells[i];
}

static void stamp(OseInstance *instance, void *context, const OseValue *arguments, OseValue *results)
{
    (void)context;
    (void)results;
    int32_t *cells = ose_array_write(instance, arguments[0].p, OSE_INT32, arguments[1].i);
    if (cells != NULL)
        cells[0] = 100;
}

static void reenter(OseInstance *instance, void *context, const OseValue *arguments, OseValue *results)
{
    (void)context;
    (void)arguments;
    results[0].i = plugin_call(ose_instance_context(instance), "count", ":i", NULL);
}

static void halt(OseInstance *instance, void *context, const OseValue *arguments, OseValue *results)
{
    (void)context;
    (void)arguments;
    (void)results;
    ose_instance_stop(instance);
}

static void refuse(OseInstance *instance, void *context, const OseValue *arguments, OseValue *results)
{
    (void)arguments;
    (void)results;
    ose_trap(instance, context);
}

static bool keep_output(void *context, OseBytes bytes)
{
    Plugin *plugin = context;
    assert_in_range(strlen(plugin->output) + bytes.size, 0, sizeof plugin->output - 1);
    strncat(plugin->output, (const char *)bytes.data, bytes.size);
    return true;
}

OseStatus plugin_open(Plugin *plugin, OseEngine engine, const OseAllocator *allocator)
{
    static const OseHostFunction functions[] = {
        {"scale", "fl:l", scale, NULL}, {"total", "pi:i", total, NULL},
        {"stamp", "pi:", stamp, NULL},  {"reenter", ":i", reenter, NULL},
        {"halt", ":", halt, NULL},      {"refuse", ":", refuse, "not today"}};
    OseLoadOptions load = {.name = "plugin.ask", .language = OSE_ASKA, .allocator = allocator};
    OseCompileOptions compile = {
        .engine = engine, .functions = functions, .function_count = COUNT_OF(functions)};
    OseInstanceOptions setup = {.host = {.context = plugin, .write_output = keep_output},
                                .max_memory = 1 << 20};
    *plugin = (Plugin){0};
    OseStatus status = ose_module_load(bytes_of_text(plugin_source), &load, &plugin->module, &plugin->error);
    if (status == OSE_OK)
        status = ose_program_compile(plugin->module, &compile, &plugin->program, &plugin->error);
    if (status == OSE_OK)
        status = ose_instance_new(plugin->program, &setup, &plugin->instance, &plugin->error);
    if (status == OSE_REFUSED)
        fail_msg("%s", plugin->error.message);
    return status;
}

void plugin_close(Plugin *plugin)
{
    ose_instance_free(plugin->instance);
    ose_program_free(plugin->program);
    ose_module_free(plugin->module);
}

OseStatus plugin_call(Plugin *plugin, const char *name, const char *signature, const OseValue *arguments)
{
    OseExport function;
    if (ose_program_find(plugin->program, name, signature, &function, &plugin->error) != OSE_OK)
        fail_msg("%s", plugin->error.message);
    return ose_instance_call(plugin->instance, &function, arguments, plugin->results, &plugin->error);
}
