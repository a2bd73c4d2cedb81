/* save_heap.c - numbering the arrays, and writing their table and their written cells. */
#include <stdlib.h>

#include "runtime/paging.h"
#include "snapshot/saver.h"

enum { FIRST_FREED_CAPACITY = 64, BATCH_SIZE = 4096 };

/* Numbering */

static FreedArray *probe(FreedArray *table, uint32_t capacity, Handle handle)
{
    uint32_t index = (uint32_t)((handle ^ handle >> 32) * 0x9E3779B97F4A7C15U >> 32) & (capacity - 1);
    while (table[index].handle != 0 && table[index].handle != handle)
        index = (index + 1) & (capacity - 1);
    return &table[index];
}

static FreedArray *freed_array(Saver *saver, Handle handle)
{
    if (saver->freed_count >= saver->freed_capacity / 2) {
        uint32_t capacity = saver->freed_capacity == 0 ? FIRST_FREED_CAPACITY : 2 * saver->freed_capacity;
        FreedArray *table = ARENA_ARRAY(saver->arena, FreedArray, capacity);
        for (uint32_t i = 0; i < saver->freed_capacity; i++)
            if (saver->freed[i].handle != 0)
                *probe(table, capacity, saver->freed[i].handle) = saver->freed[i];
        saver->freed = table;
        saver->freed_capacity = capacity;
    }
    FreedArray *found = probe(saver->freed, saver->freed_capacity, handle);
    saver->freed_count += found->handle == 0;
    found->handle = handle;
    return found;
}

static SavedKind kind_of(const Heap *heap, const Array *array)
{
    static const uint8_t kinds[] = {[ARRAY_STATIC] = SAVED_DATA_BLOCK,
                                    [ARRAY_STACK] = SAVED_STACK,
                                    [ARRAY_HEAP] = SAVED_HEAP,
                                    [ARRAY_READ_ONLY] = SAVED_READ_ONLY,
                                    [ARRAY_VIEW] = SAVED_VIEW};
    return array->is_view && array->kind == ARRAY_READ_ONLY ? SAVED_READ_ONLY_VIEW
                                                            : kinds[array_kind(heap, array)];
}

static SavedArray describe(const Saver *saver, const Array *array)
{
    const Heap *heap = &saver->machine->heap;
    SavedArray saved = {.handle = array->handle,
                        .record = history_find(&saver->machine->history, array->handle),
                        .length = array_length(heap, array),
                        .kind = (uint8_t)kind_of(heap, array),
                        .type = array->type};
    if (array->is_view) {
        const ViewLinks *links = view_links(heap, array);
        /* Only a lost view can have a source with no number. */
        uint32_t source = saver->by_slot[links->source] != 0 ? links->source : links->parent;
        saved.parent = saver->by_slot[source] - 1;
        saved.offset = links->offset - (source == links->parent ? 0 : heap->views[source].offset);
    }
    return saved;
}

/* What a view was made from is numbered before it. */
static uint32_t number_slot(Saver *saver, uint32_t slot)
{
    const Heap *heap = &saver->machine->heap;
    for (uint32_t at = slot; saver->by_slot[at] == 0; at = heap->views[at].source) {
        VEC_PUSH(saver->arena, saver->waiting, at);
        if (!heap->arrays[at].is_view)
            break;
    }
    while (saver->waiting.count > 0) {
        uint32_t next = VEC_POP(saver->waiting);
        VEC_PUSH(saver->arena, saver->arrays, describe(saver, &heap->arrays[next]));
        saver->by_slot[next] = saver->arrays.count;
    }
    return saver->by_slot[slot] - 1;
}

static uint32_t number_of(Saver *saver, Handle handle)
{
    const Heap *heap = &saver->machine->heap;
    const Array *array = heap_slot(heap, (uint32_t)handle);
    if (array->handle == handle)
        return number_slot(saver, (uint32_t)(array - heap->arrays));
    FreedArray *freed = freed_array(saver, handle);
    if (freed->number == 0) {
        unsigned type = handle_tag(handle);
        SavedArray saved = {.handle = handle,
                            .record = freed->record != NULL ? freed->record
                                                            : history_find(&saver->machine->history, handle),
                            .kind = handle == handle_of_freed(type) ? SAVED_FREED_INLINE : SAVED_FREED,
                            .type = (uint8_t)type};
        VEC_PUSH(saver->arena, saver->arrays, saved);
        freed->number = saver->arrays.count;
    }
    return freed->number - 1;
}

void start_numbering(Saver *saver)
{
    const Machine *machine = saver->machine;
    saver->by_slot = ARENA_ARRAY(saver->arena, uint32_t, machine->heap.count);
    for (uint32_t block = 0; block < data_block_count(machine->linkage); block++)
        number_slot(saver, SLOT_FIRST_BLOCK + block);
    for (uint32_t i = 0; i < machine->history.freed.capacity; i++) {
        const ArrayRecord *record = &machine->history.freed.items[i];
        if (record->handle != 0)
            freed_array(saver, record->handle)->record = record;
    }
}

void put_pointer(Saver *saver, Pointer pointer)
{
    unsigned tag = handle_tag(pointer.handle);
    if (is_data_type(tag)) {
        put_number(saver->output, POINTER_FIRST_ARRAY + (uint64_t)number_of(saver, pointer.handle));
        put_signed(saver->output, pointer.index);
    } else if (tag == TAG_CODE) {
        put_number(saver->output, POINTER_CODE);
        put_number(saver->output, pointer.handle >> HANDLE_GENERATION_SHIFT);
    } else {
        put_number(saver->output, tag == TAG_API ? POINTER_API : POINTER_NULL);
    }
}

/* The position of a step's instruction plus 1, over its module; 0 for no place. */
static uint64_t spot_key(Spot spot)
{
    return spot.step == NULL ? 0 : (uint64_t)spot.module << 32 | (spot.step->aux + 1);
}

static int by_description(const void *a, const void *b)
{
    uint64_t keys[2][3];
    for (int side = 0; side < 2; side++) {
        const SavedArray *array = side == 0 ? a : b;
        keys[side][0] = (uint64_t)array->kind << 40 | (uint64_t)array->type << 32 | array->length;
        keys[side][1] = array->parent;
        keys[side][2] = array->record == NULL ? 0 : spot_key(array->record->made);
    }
    for (int i = 0; i < 3; i++)
        if (keys[0][i] != keys[1][i])
            return keys[0][i] < keys[1][i] ? -1 : 1;
    return 0;
}

/* An array that nothing points to still counts against the memory limit, and level 1 lists it as a leak. A
 * lost view counts as an empty array does, until its parent is freed. */
void number_lost_arrays(Saver *saver)
{
    const Heap *heap = &saver->machine->heap;
    uint32_t first = saver->arrays.count;
    for (uint32_t slot = SLOT_FIRST_BLOCK; slot < heap->count; slot++) {
        const Array *array = &heap->arrays[slot];
        if (saver->by_slot[slot] != 0 || !is_data_type(handle_tag(array->handle)))
            continue;
        SavedArray found = describe(saver, array);
        SavedArray lost = {.kind = SAVED_HEAP, .type = found.type};
        if (!array->is_view) {
            lost.length = found.length;
            lost.record = found.record;
        } else if (found.parent != NO_INDEX) {
            lost.kind = SAVED_VIEW;
            lost.parent = found.parent;
        }
        VEC_PUSH(saver->arena, saver->arrays, lost);
    }
    if (saver->arrays.count > first)
        qsort(saver->arrays.items + first, saver->arrays.count - first, sizeof(SavedArray), by_description);
}

void save_array_table(Saver *saver)
{
    Output *output = saver->output;
    uint32_t first = data_block_count(saver->machine->linkage);
    put_number(output, saver->arrays.count - first);
    for (uint32_t number = first; number < saver->arrays.count; number++) {
        const SavedArray *array = &saver->arrays.items[number];
        put_number(output, array->kind);
        put_number(output, kind_is_view(array->kind) ? array->parent : array->type);
        if (array->kind < SAVED_FREED)
            put_number(output, array->length);
        if (kind_is_view(array->kind))
            put_number(output, array->offset);
    }
}

/* Contents */

static void put_cells(Saver *saver, const Array *array, uint32_t from, uint32_t to)
{
    if (array->type == T_VPTR) {
        for (; from < to; from++)
            put_pointer(saver, ((const Pointer *)array->cells)[from]);
        return;
    }
    unsigned shift = type_table[array->type].cell_shift;
    for (size_t count; from < to; from += (uint32_t)count) {
        _Alignas(uint64_t) uint8_t batch[BATCH_SIZE];
        count = to - from < sizeof batch >> shift ? to - from : sizeof batch >> shift;
        memcpy(batch, (const char *)array->cells + ((size_t)from << shift), count << shift);
        cells_normalise(array->type, batch, count);
        cells_reorder(array->type, batch, count);
        put_bytes(saver->output, batch, count << shift);
    }
}

/* Where the stretch of elements from `from` that are all written, or all not, ends. */
static uint32_t stretch_end(const Array *array, uint32_t from, bool is_written)
{
    while (from < array->length &&
           (array_run_has(array, from) || array_bitmap_has(array, from)) == is_written) {
        if (array_run_has(array, from))
            from = (uint32_t)(array->first + array->ready);
        else if (array->written != NULL)
            from++;
        else
            from = from < array->first ? (uint32_t)array->first : array->length;
    }
    return from;
}

/* Unwritten and written stretches by turns, each by its length, until the array is covered. Where stores
 * leave no record, every element counts as written. */
static void save_cells(Saver *saver, Handle handle)
{
    const Array *array = heap_slot(&saver->machine->heap, (uint32_t)handle);
    if (!machine_bring_in(saver->machine, array))
        task_out_of_memory(saver->output->task);
    bool is_written = false;
    for (uint32_t from = 0, to; from < array->length; from = to, is_written = !is_written) {
        to =
            saver->machine->keeps_records ? stretch_end(array, from, is_written) : is_written * array->length;
        put_number(saver->output, to - from);
        if (is_written)
            put_cells(saver, array, from, to);
    }
}

static void save_record(Saver *saver, const ArrayRecord *record)
{
    put_number(saver->output, record != NULL);
    if (record == NULL)
        return;
    put_number(saver->output, record->length);
    put_number(saver->output, spot_key(record->made));
    put_number(saver->output, spot_key(record->freed));
    put_pointer(saver, (Pointer){record->source, 0});
}

/* The list may grow meanwhile. */
void save_array_contents(Saver *saver)
{
    const Devices *devices = &saver->machine->devices;
    for (uint32_t number = 0; number < saver->arrays.count; number++) {
        SavedArray array = saver->arrays.items[number];
        if (array.kind < SAVED_FREED || array.kind == SAVED_DATA_BLOCK)
            put_number(saver->output, array_number_given(&devices->array_numbers, array.handle));
        save_record(saver, array.record);
        if (!kind_has_cells(array.kind) || (saver->output->is_muted && array.type != T_VPTR))
            continue;
        if (array.handle != 0)
            save_cells(saver, array.handle);
        else if (array.length > 0)
            put_number(saver->output, array.length);
    }
}
