/* checkers_test.c - the JIT's own checkers object to what is wrong. Only builds with assertions have them. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "embed/instance.h"
#include "jit/backend.h"
#include "jit/ir/passes.h"
#include "support/graphs.h"
#include "support/testing.h"

typedef enum {
    SOUND,
    USE_ACROSS_ARMS,
    PHI_FROM_OTHER_ARM,
    MIXED_TYPES,
    CRITICAL_EDGE,
    MISSING_INPUT,
    FLAWS
} Flaw;

/* A diamond whose arms each load a value, which a phi merges. */
static void verify_diamond(Task *task, void *argument)
{
    static const char *const verdicts[FLAWS] = {NULL,
                                                "an input does not dominate its use",
                                                "a phi's input does not dominate its edge",
                                                "a node's types do not agree",
                                                "an edge is critical",
                                                "a node has the wrong number of inputs"};
    Flaw flaw = *(Flaw *)argument;
    IrFunction *function = empty_function(task, 0);
    Block *entry = function->entry, *merge = ir_block_new(function);
    ir_branch(function, entry,
              ir_test_const(function, COND_LT, ir_append(function, entry, IR_PARAM, IR_I32, 0, NULL), 0));
    Node *phi = ir_phi(function, merge, IR_I32, 2), *loaded[2];
    for (int arm = 0; arm < 2; arm++) {
        loaded[arm] = ir_get(function, entry->succs.items[arm],
                             flaw == MIXED_TYPES && arm == 1 ? IR_I64 : IR_I32, function->machine, 0);
        phi->in[arm] = loaded[flaw == PHI_FROM_OTHER_ARM ? 0 : arm];
        ir_jump(function, entry->succs.items[arm], merge);
    }
    if (flaw == CRITICAL_EDGE) {
        entry->succs.items[0] = merge;
        merge->preds.items[0] = entry;
        phi->in[0] = ir_const(function, IR_I32, 1);
    }
    ir_end(function, merge, IR_RETURN, 1, (Node *[]){flaw == USE_ACROSS_ARMS ? loaded[0] : phi});
    entry->end->count -= flaw == MISSING_INPUT;
    ir_analyse(function);
    const char *problem = ir_verify(function, false);
    assert_string_equal(problem == NULL ? "" : problem, flaw == SOUND ? "" : verdicts[flaw]);
}

static void the_verifier_finds_each_flaw(void **state)
{
    (void)state;
    for (Flaw flaw = SOUND; flaw < FLAWS; flaw++)
        in_task(verify_diamond, &flaw);
}

enum { CARRIED = 7 };

/* A loop that rotates more values than there are registers, around a call. */
static IrFunction *crowded_loop(Task *task)
{
    IrFunction *function = empty_function(task, OSE_PASS_ALL_REGISTERS);
    Block *entry = function->entry, *header = ir_block_new(function);
    Node *limit = ir_append(function, entry, IR_PARAM, IR_I32, 0, NULL), *phis[CARRIED];
    for (int i = 0; i < CARRIED; i++) {
        phis[i] = ir_phi(function, header, IR_I32, 2);
        phis[i]->in[0] = ir_get(function, entry, IR_I32, function->machine, i * sizeof(int32_t));
    }
    ir_jump(function, entry, header);
    Node *given = ir_helper(function, header, IR_HELPER, HELPER_GET_CHAR, 1, &phis[1]);
    for (int i = 0; i < CARRIED; i++)
        phis[i]->in[1] = i == 0 ? ir_binary(function, IR_ADD, phis[1], given) : phis[(i + 1) % CARRIED];
    ir_branch(function, header, (Test){COND_LT, phis[0], limit});
    ir_jump(function, header->succs.items[0], header);
    ir_end(function, header->succs.items[1], IR_RETURN, 2, &phis[2]);
    ir_analyse(function);
    ir_place(function);
    codegen_schedule(function);
    return function;
}

/* Each move is spoilt in turn: left out, or sent to another register. The frame is made too small too. */
static void spoil_allocation(Task *task, void *argument)
{
    (void)argument;
    IrFunction *function = crowded_loop(task);
    Allocation allocation = codegen_allocate(function, &backend_target);
    assert_null(codegen_verify(function, &allocation, &backend_target));
    int moves = 0;
    for (uint32_t position = 0; position < function->blocks.count; position++) {
        VEC_EACH (Placed, placed, allocation.code[position]) {
            const Placed sound = *placed;
            if (placed->node == NULL) {
                placed->to = placed->from[0];
                assert_non_null(codegen_verify(function, &allocation, &backend_target));
                moves++;
            }
            if (sound.to.kind == IN_REGISTER) {
                placed->to = sound.to;
                placed->to.reg = (uint8_t)highest_bit(backend_target.allocatable[0]);
                assert_non_null(codegen_verify(function, &allocation, &backend_target));
            }
            *placed = sound;
        }
    }
    assert_true(moves >= CARRIED);
    allocation.frame_size -= sizeof(int64_t);
    assert_non_null(codegen_verify(function, &allocation, &backend_target));
}

static void the_allocation_checker_finds_each_spoilt_instruction(void **state)
{
    (void)state;
    in_task(spoil_allocation, NULL);
}

/* The optimiser knows that a data block is all written, and that its elements fit their type. */
static const char trusting_program[] = "#include \"osecpu_ask.h\"\n"
                                       "PLIMM(P01, table); LMEM0(32, R00, T_UINT4, P01); R01 = 1 << R00;\n"
                                       "api_exit(R01 & 0);\n"
                                       "table: DATA(T_UINT4, 3, 5);\n";

typedef enum { TRUTH, UNWRITTEN_ELEMENT, OVERSIZED_ELEMENT } Lie;

static void run_with_lie(Lie lie, uint32_t passes_off)
{
    OseBytes source = {(const uint8_t *)trusting_program, sizeof trusting_program - 1};
    OseModule *module;
    OseProgram *program;
    OseInstance *instance;
    OseError error;
    int32_t status;
    if (ose_module_load(source, &(OseLoadOptions){.language = OSE_ASKA}, &module, &error) != OSE_OK ||
        ose_program_compile(module, &(OseCompileOptions){.engine = OSE_ENGINE_JIT, .passes_off = passes_off},
                            &program, &error) != OSE_OK ||
        ose_instance_new(program, NULL, &instance, &error) != OSE_OK)
        _exit(1);
    Array *table = &instance->machine.heap.arrays[SLOT_FIRST_BLOCK];
    if (lie == UNWRITTEN_ELEMENT)
        table->ready = 0;
    if (lie == OVERSIZED_ELEMENT)
        *(uint8_t *)table->cells = 40;
    _exit(ose_instance_run(instance, &status, &error) == OSE_OK ? 0 : 1);
}

static bool aborts(Lie lie, uint32_t passes_off)
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGABRT, SIG_DFL);
        close(STDERR_FILENO);
        run_with_lie(lie, passes_off);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFEXITED(status))
        assert_int_equal(WEXITSTATUS(status), 0);
    else
        assert_int_equal(WTERMSIG(status), SIGABRT);
    return WIFSIGNALED(status);
}

static void an_audit_aborts_where_a_removed_check_would_fail(void **state)
{
    (void)state;
    for (Lie lie = TRUTH; lie <= OVERSIZED_ELEMENT; lie++) {
        assert_false(aborts(lie, 0));
        assert_int_equal(aborts(lie, OSE_PASS_TRUST_PROOFS), lie != TRUTH);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_verifier_finds_each_flaw),
        cmocka_unit_test(the_allocation_checker_finds_each_spoilt_instruction),
        cmocka_unit_test(an_audit_aborts_where_a_removed_check_would_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
