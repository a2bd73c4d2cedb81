/* survey.c - what must be decided for a whole program before any of its functions is built. */
#include "jit/build/build.h"

enum { INLINED_PER_STEP = 2, INLINED_ANYWAY = 4000 };

/* From R30, P30 and F30 up, registers carry arguments by convention. */
#define BELOW_ARGUMENTS (BIT(API_FIRST_REGISTER) - 1)

/* The registers that a native function hands to its callees and never sets. */
static RegSet handed_on(const Flow *flow, const FlowFunction *function)
{
    RegSet taken = {0}, set = {0};
    for (uint32_t i = 0; i < function->block_count; i++) {
        const FlowBlock *block = &flow->blocks.items[function->first_block + i];
        if (block->exit == EXIT_CALL)
            taken =
                regs_union(taken, flow->blocks.items[flow->functions.items[block->target].first_block].live);
        for (uint32_t at = 0; at < block->step_count; at++)
            if (block->steps[at].op != OP_LEAVE)
                set = regs_union(set, step_writes(&block->steps[at]));
    }
    return regs_without(taken, set);
}

void program_survey(Program *program)
{
    const Flow *flow = program->settings.flow;
    RegSet wanted = {0}, allowed = {BELOW_ARGUMENTS, BELOW_ARGUMENTS, BELOW_ARGUMENTS};
    program->inline_budget = INLINED_ANYWAY;
    VEC_EACH (const FlowBlock, block, flow->blocks) {
        program->inline_budget += INLINED_PER_STEP * block->step_count;
        for (const Instr *step = block->steps; step < block->steps + block->step_count; step++) {

            if (step->op != OP_ENTER)
                continue;
            /* A register that a frame restores has a value for each caller, and no one place can hold them.
             */
            if (flow->functions.items[block->function].is_entry)
                program->root_has_frames = true;
            else
                allowed = regs_without(allowed, regs_common(frame_registers(step),
                                                            flow->functions.items[block->function].touches));
        }
    }
    for (uint32_t i = ROOT_FUNCTION + 1; i < flow->functions.count; i++)
        if (flow->functions.items[i].label != NO_INDEX)
            wanted = regs_union(wanted, handed_on(flow, &flow->functions.items[i]));
    program->globals = regs_common(wanted, allowed);
}
