/* host.c - a small host that is both C and C++, and has names of its own that the library uses inside. */
#include <osecpu.h>
#include <osecpu_tools.h>
#include <stdio.h>
#include <string.h>

int emit, resolve, arena_free;

static const char source[] = "#include \"osecpu_ask.h\"\napi_exit(6 * 7);\n";

static void note_size(void *size, OseBytes bytes)
{
    *(size_t *)size = bytes.size;
}

int main(void)
{
    static OseLoadOptions loading;
    static OseCompileOptions compiling;
    static OseInstanceOptions running;
    loading.name = "answer.ask";
    loading.language = OSE_ASKA;

    OseBytes text = {(const uint8_t *)source, strlen(source)};
    size_t size = 0;
    OseSink sink = {note_size, &size};
    OseModule *module = NULL;
    OseProgram *program = NULL;
    OseInstance *instance = NULL;
    OseError error;
    int32_t answer = 0;
    if (ose_module_load(text, &loading, &module, &error) != OSE_OK ||
        ose_module_write(module, sink, &error) != OSE_OK ||
        ose_program_compile(module, &compiling, &program, &error) != OSE_OK ||
        ose_instance_new(program, &running, &instance, &error) != OSE_OK ||
        ose_instance_run(instance, &answer, &error) != OSE_OK)
        puts(error.message);
    else
        printf("%d\n", (int)answer);
    ose_instance_free(instance);
    ose_program_free(program);
    ose_module_free(module);
    return size == 0;
}
