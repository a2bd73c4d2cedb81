/* preprocessor_test.c - ASKA's preprocessor gives the same tokens as the system's cpp. */
#include <glob.h>
#include <stdlib.h>

#include "aska/preprocessor.h"
#include "support/testing.h"

static const char *read_include(void *context, const char *path, OseBytes *contents)
{
    char **last = context;
    free(*last);
    *last = read_path(path, &contents->size);
    contents->data = (const uint8_t *)*last;
    return NULL;
}

/* One token to a line. */
static const char *tokens_of(Task *task, const char *path, const char *source, bool preprocesses)
{
    char *included = NULL;
    OseLoadOptions options = {.context = &included, .read_include = read_include};
    Diagnostics diagnostics = diagnostics_for(task, module_new(&task->scratch, path), &options);
    Names names = {.arena = &task->scratch};
    Preprocessor preprocessor;
    preprocessor_start(&preprocessor, &diagnostics, &names, path, bytes_of_text(source));
    Text text = {.arena = &task->scratch};
    for (;;) {
        Token token =
            preprocesses ? preprocessor_next(&preprocessor) : lexer_next(&preprocessor.files.items[0].lexer);
        if (token.kind == TOKEN_END)
            break;
        text_printf(&text, "%.*s\n", (int)token.length, token_text(&token));
    }
    free(included);
    return text_string(&text);
}

static void compare_with_cpp(Task *task, void *path)
{
    Text command = {.arena = &task->scratch};
    text_printf(&command, "cpp -P -w -undef -nostdinc -x c '%s'", (const char *)path);
    size_t size;
    FILE *cpp = popen(text_string(&command), "r");
    assert_non_null(cpp);
    char *expected = read_stream(cpp, &size);
    assert_int_equal(pclose(cpp), 0);
    char *source = read_path(path, &size);
    assert_string_equal(tokens_of(task, path, source, true), tokens_of(task, path, expected, false));
    free(source);
    free(expected);
}

static void samples_match_cpp(void **state)
{
    (void)state;
    glob_t found;
    assert_int_equal(glob("preprocessor/*.txt", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        in_task(compare_with_cpp, found.gl_pathv[i]);
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(samples_match_cpp)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
