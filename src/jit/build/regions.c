/* regions.c - cut a huge function into regions that are compiled one at a time.
 *
 * The passes are linear, but they are several times slower once the graph no longer fits in the cache. Cuts
 * fall between loops wherever they can, so that hot code seldom crosses one. */
#include "jit/build/build.h"
#include "osecpu_tools.h"

/* Sizes count steps and blocks. The small one is for testing. */
enum { REGION_SIZE = 2000, SMALL_REGION_SIZE = 16, FEWEST_REGIONS = 3, STRETCH = 4 };

/* Whether each block is inside a loop that a region could hold, and is not its first block. */
static bool *find_loop_insides(const Flow *flow, const FlowFunction *function, uint32_t size, Arena *arena)
{
    bool *is_inside = ARENA_ARRAY(arena, bool, function->block_count);
    uint32_t loop_top = NO_INDEX, next;
    for (uint32_t i = function->block_count; i-- > 0;) {
        uint32_t index = function->first_block + i;
        const FlowBlock *block = &flow->blocks.items[index];
        for (uint32_t n = 0;
             block->exit != EXIT_DISPATCH && (next = flow_successor(flow, block, n)) != NO_INDEX; n++)
            if (next < loop_top && next + size / STRETCH > index)
                loop_top = next;
        is_inside[i] = loop_top < index;
    }
    return is_inside;
}

static void find_entrances(const Flow *flow, const FlowFunction *function, Regions *regions, Arena *arena)
{
    uint32_t first = function->first_block, next;
    bool *is_entrance = ARENA_ARRAY(arena, bool, function->block_count);
    is_entrance[0] = true;
    for (uint32_t i = 0; i < function->block_count; i++)
        for (uint32_t n = 0; (next = flow_successor(flow, &flow->blocks.items[first + i], n)) != NO_INDEX;
             n++)
            is_entrance[next - first] |= regions->of_block[next - first] != regions->of_block[i];
    for (uint32_t i = 0; i < function->block_count; i++)
        if (is_entrance[i])
            VEC_PUSH(arena, regions->list.items[regions->of_block[i]].entrances,
                     (DispatchCase){first + i, first + i});
}

Regions regions_of(const Program *program, uint32_t flow_function, Arena *arena)
{
    const Flow *flow = program->settings.flow;
    const FlowFunction *function = &flow->functions.items[flow_function];
    uint32_t size = program->settings.passes_off & OSE_PASS_LARGE_REGIONS ? SMALL_REGION_SIZE : REGION_SIZE;
    Regions regions = {.function = flow_function};
    VEC_PUSH(arena, regions.list, (Region){.first = function->first_block, .count = function->block_count});
    /* What a native frame keeps is in SSA values, which cannot cross from one region to the next. */
    if (function->step_count + function->block_count < FEWEST_REGIONS * size ||
        (!function->is_entry && regs_any(function->restored)))
        return regions;

    regions.list.items[0].count = 0;
    regions.of_block = ARENA_ARRAY(arena, uint32_t, function->block_count);
    const bool *is_inside = find_loop_insides(flow, function, size, arena);
    uint64_t filled = UINT64_MAX;
    for (uint32_t i = 0; i < function->block_count; i++) {
        if (filled >= (is_inside[i] ? STRETCH * size : size)) {
            VEC_PUSH(arena, regions.list, (Region){.first = function->first_block + i});
            filled = 0;
        }
        filled += flow->blocks.items[function->first_block + i].step_count + 1;
        VEC_LAST(regions.list).count++;
        regions.of_block[i] = regions.list.count - 1;
    }
    find_entrances(flow, function, &regions, arena);
    return regions;
}

Regions regions_from(const Program *program, uint32_t block, Arena *arena)
{
    const Flow *flow = program->settings.flow;
    Regions regions = {.function = flow->blocks.items[block].function};
    const FlowFunction *function = &flow->functions.items[regions.function];
    Region region = {.first = block, .is_resumed = true};
    for (uint32_t size = 0;
         block < function->first_block + function->block_count && size < FEWEST_REGIONS * REGION_SIZE;
         region.count++)
        size += flow->blocks.items[block++].step_count + 1;
    VEC_PUSH(arena, regions.list, region);
    return regions;
}
