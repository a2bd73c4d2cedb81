/* session_test.c - sessions, and with them the Essen compiler, when memory runs out. */
#include <string.h>

#include "osecpu_tools.h"
#include "support/ledger.h"
#include "support/testing.h"

typedef struct {
    char text[64];
} Output;

static bool keep_output(void *context, OseBytes bytes)
{
    Output *output = context;
    size_t used = strlen(output->text);
    assert_true(used + bytes.size < sizeof output->text);
    memcpy(output->text + used, bytes.data, bytes.size);
    return true;
}

static OseStatus enter(OseSession *session, const char *text)
{
    OseEntryEnd end;
    OseError error;
    return ose_session_enter(session, bytes_of_text(text), &end, &error);
}

/* Whatever has failed, the session takes another entry. */
static void converse(const OseSessionOptions *options)
{
    static const char *const entries[] = {"func f(a) { return a[0] * k }; k :== $i00",
                                          "k :== 2; v = [floor(3.5)]", "v[1] = 0", "nothing", "f(v)"};
    OseSession *session;
    OseError error;
    if (ose_session_new(options, &session, &error) != OSE_OK) {
        assert_int_equal(error.status, OSE_NO_MEMORY);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        enter(session, entries[i]);
    if (enter(session, "x = 1") != OSE_OK)
        assert_int_equal(enter(session, "x = 1"), OSE_OK);
    ose_session_free(session);
}

static void each_allocation_can_fail(void **state)
{
    (void)state;
    for (OseEngine engine = OSE_ENGINE_JIT; engine <= OSE_ENGINE_INTERP; engine++) {
        Ledger ledger = {0};
        Output output;
        do {
            ledger = (Ledger){.failing = ledger.failing + 1};
            output = (Output){""};
            converse(&(OseSessionOptions){LEDGER_ALLOCATOR(&ledger), engine,
                                          .instance.host = {&output, .write_output = keep_output}});
            assert_int_equal(ledger.held, 0);
        } while (ledger_has_failed(&ledger));
        assert_string_equal(output.text, "6\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_allocation_can_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
