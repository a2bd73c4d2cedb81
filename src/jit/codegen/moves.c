/* moves.c - order a set of simultaneous moves so that none destroys what another still has to read. */
#include "jit/codegen/allocator.h"

static bool same_location(Location a, Location b)
{
    if (a.kind != b.kind)
        return false;
    return a.kind == IN_REGISTER ? a.reg == b.reg : a.kind == IN_SLOT && a.slot == b.slot;
}

void add_move(Arena *arena, PlacedVec *code, Location to, Location from)
{
    if (to.kind == IN_SLOT)
        to.slot->is_used = true;
    VEC_PUSH(arena, *code, (Placed){.to = to, .from = arena_copy(arena, &from, sizeof from)});
}

static bool is_read(const Move *moves, uint32_t count, Location location)
{
    for (uint32_t i = 0; i < count; i++)
        if (same_location(moves[i].from, location))
            return true;
    return false;
}

/* What is left are cycles, and each destination is read by just one move. */
static void break_cycle(Arena *arena, PlacedVec *code, Move *moves)
{
    Location scratch = {.kind = IN_SCRATCH, .type = moves[0].from.type};
    add_move(arena, code, scratch, moves[0].from);
    moves[0].from = scratch;
}

void add_parallel_moves(Arena *arena, PlacedVec *code, Move *moves, uint32_t count)
{
    for (uint32_t i = count; i-- > 0;)
        if (same_location(moves[i].to, moves[i].from))
            moves[i] = moves[--count];
    while (count > 0) {
        uint32_t before = count;
        for (uint32_t i = count; i-- > 0;) {
            if (!is_read(moves, count, moves[i].to)) {
                add_move(arena, code, moves[i].to, moves[i].from);
                moves[i] = moves[--count];
            }
        }
        if (count == before)
            break_cycle(arena, code, moves);
    }
}
