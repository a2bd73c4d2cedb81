/* format.c - the forms that places and cells have in a snapshot. */
#include "snapshot/format.h"

static bool ends_with(const FlowBlock *block, unsigned op)
{
    return block->step_count > 0 && block->steps[block->step_count - 1].op == op;
}

uint32_t place_of_block(const Flow *flow, uint32_t block)
{
    const FlowBlock *stopped = &flow->blocks.items[block];
    uint32_t place = stopped->position * PLACE_KINDS;
    if (stopped->exit == EXIT_CALL)
        return place + PLACE_CALL;
    if (ends_with(stopped, OP_XCALL))
        return place + PLACE_HEAVY_CALL;
    if (!ends_with(stopped, STEP_SAFE_POINT))
        return NO_INDEX;
    return place + (ends_with(stopped - 1, STEP_SAFE_POINT) ? PLACE_SECOND_SAFE_POINT : PLACE_SAFE_POINT);
}

uint32_t activation_entry(const Activation *activation)
{
    return activation->caller == NULL ? ROOT_FUNCTION : activation->import->entry->function;
}

static bool normalise_singles(uint32_t *cells, size_t count)
{
    const uint32_t infinity = 0x7F800000, quiet_nan = 0x7FC00000;
    bool were_normal = true;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &cells[i], sizeof bits);
        if ((bits & INT32_MAX) > infinity && bits != quiet_nan) {
            memcpy(&cells[i], &quiet_nan, sizeof bits);
            were_normal = false;
        }
    }
    return were_normal;
}

static bool normalise_doubles(uint64_t *cells, size_t count)
{
    const uint64_t infinity = 0x7FF0000000000000, quiet_nan = 0x7FF8000000000000;
    bool were_normal = true;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &cells[i], sizeof bits);
        if ((bits & INT64_MAX) > infinity && bits != quiet_nan) {
            memcpy(&cells[i], &quiet_nan, sizeof bits);
            were_normal = false;
        }
    }
    return were_normal;
}

bool cells_normalise(ElementType type, void *cells, size_t count)
{
    const TypeInfo *info = &type_table[type];
    if (info->class == TYPE_FLOAT)
        return type == T_F32 ? normalise_singles(cells, count) : normalise_doubles(cells, count);
    bool were_normal = true;
    for (size_t i = 0; i < count && info->bits != 8 << info->cell_shift; i++) {
        int32_t value = cell_load(cells, type, i);
        were_normal &= cell_wrap(type, value) == value;
        cell_store(cells, type, i, cell_wrap(type, value));
    }
    return were_normal;
}

void cells_reorder(ElementType type, void *cells, size_t count)
{
    const uint16_t one = 1;
    if (*(const uint8_t *)&one == 1)
        return;
    unsigned shift = type_table[type].cell_shift;
    size_t unit = shift < 3 ? (size_t)1 << shift : sizeof(uint64_t);
    for (uint8_t *bytes = cells; bytes < (uint8_t *)cells + (count << shift); bytes += unit) {
        for (size_t low = 0, high = unit - 1; low < high; low++, high--) {
            uint8_t byte = bytes[low];
            bytes[low] = bytes[high];
            bytes[high] = byte;
        }
    }
}
