/* restore_heap.c - making a snapshot's arrays, and checking every pointer and cell. */
#include <inttypes.h>

#include "runtime/formatter.h"
#include "runtime/paging.h"
#include "runtime/storage.h"
#include "snapshot/restorer.h"

/* A freed array gets a handle with a stand-in's offset, which never resolves, and one of these generations.
 */
enum { FREED_GENERATIONS = 1 << 23, MAX_ARRAYS = FREED_GENERATIONS * SLOT_FIRST_BLOCK };

/* Only a pointer keeps a freed array in a snapshot. The frames' pointers are outside the memory limit. */
enum { POINTERS_IN_FRAMES = 1 << 24 };

static Array *array_with(const Restorer *restorer, Handle handle)
{
    return heap_slot(&restorer->machine->heap, (uint32_t)handle);
}

/* The table */

static void need_room(const Restorer *restorer, unsigned type, uint32_t length)
{
    const Heap *heap = &restorer->machine->heap;
    if (counted_size(type, length) > heap->room)
        input_refuse(restorer->input, "the saved arrays take more than the memory limit of %" PRIu64,
                     heap->max_memory);
}

static unsigned take_type(Input *input)
{
    unsigned type = take_number(input, TYPE_COUNT - 1, "an element type");
    if (!is_data_type(type))
        input_refuse(input, "an array has no element type");
    return type;
}

static Handle restore_view(Restorer *restorer, bool read_only)
{
    Input *input = restorer->input;
    uint64_t number = take_word(input);
    if (number >= restorer->arrays.count || !(kind_has_cells(restorer->arrays.items[number].kind) ||
                                              kind_is_view(restorer->arrays.items[number].kind)))
        input_refuse(input, "a view has no parent");
    Handle parent = restorer->arrays.items[number].handle;
    uint32_t room = array_length(&restorer->machine->heap, array_with(restorer, parent));
    uint32_t length = take_number(input, room, "a view's length");
    uint32_t offset = take_number(input, room - length, "a view's offset");
    need_room(restorer, T_UINT8, 0);
    return machine_new_view(restorer->machine, (Pointer){parent, offset}, length, read_only);
}

static Handle restore_array(Restorer *restorer, SavedKind kind)
{
    Machine *machine = restorer->machine;
    unsigned type = take_type(restorer->input);
    uint32_t number = restorer->arrays.count;
    if (kind == SAVED_FREED_INLINE)
        return handle_of_freed(type);
    if (kind == SAVED_FREED)
        return handle_make(number / FREED_GENERATIONS * (uint32_t)sizeof(Array), type,
                           FREED_GENERATIONS + number % FREED_GENERATIONS);
    if (kind == SAVED_READ_ONLY && type != T_UINT8)
        input_refuse(restorer->input, "a read-only array is not of bytes");
    uint32_t length = take_number(restorer->input, MAX_ARRAY_LENGTH, "an array's length");
    need_room(restorer, type, length);
    restorer->unstacked += kind == SAVED_STACK;
    Handle handle =
        (kind == SAVED_STACK ? machine_talloc : machine_malloc)(machine, (int32_t)type, (int32_t)length);
    if (handle != 0 && kind == SAVED_READ_ONLY)
        array_with(restorer, handle)->kind = ARRAY_READ_ONLY;
    return handle;
}

/* A library runs only if the main module imports, and then its flow already allows for anything. */
static const Flow *main_flow(const Restorer *restorer)
{
    return restorer->machine->linkage->modules[0].flow;
}

static void restore_table_entry(Restorer *restorer)
{
    SavedKind kind = take_number(restorer->input, SAVED_FREED_INLINE, "an array's kind");
    bool is_read_only = kind == SAVED_READ_ONLY || kind == SAVED_READ_ONLY_VIEW;
    if ((kind_is_view(kind) && !main_flow(restorer)->has_views) ||
        (is_read_only && !main_flow(restorer)->has_read_only))
        input_refuse(restorer->input, "an array is of a kind that the program cannot make");
    Handle handle = kind_is_view(kind) ? restore_view(restorer, is_read_only) : restore_array(restorer, kind);
    if (handle == 0)
        task_out_of_memory(restorer->input->task);
    VEC_PUSH(restorer->arena, restorer->arrays, (RestoredArray){handle, (uint8_t)kind, false});
}

void restore_array_table(Restorer *restorer)
{
    Heap *heap = &restorer->machine->heap;
    uint32_t blocks = data_block_count(restorer->machine->linkage);
    for (uint32_t slot = SLOT_FIRST_BLOCK; slot < SLOT_FIRST_BLOCK + blocks; slot++)
        VEC_PUSH(restorer->arena, restorer->arrays,
                 (RestoredArray){heap->arrays[slot].handle, SAVED_DATA_BLOCK, false});
    uint64_t most = heap->max_memory / sizeof(Pointer) + POINTERS_IN_FRAMES;
    most = most < MAX_ARRAYS - blocks ? most : MAX_ARRAYS - blocks;
    for (uint32_t left = take_number(restorer->input, (uint32_t)most, "the number of arrays"); left > 0;
         left--)
        restore_table_entry(restorer);
}

/* Pointers */

static Handle take_code_pointer(Restorer *restorer)
{
    const Linkage *linkage = restorer->machine->linkage;
    uint32_t number = take_number(restorer->input, UINT32_MAX, "a label");
    for (uint32_t i = 0; i < linkage->count; i++) {
        const Flow *flow = linkage->modules[i].flow;
        uint32_t label = number - flow->first_label;
        if (label < flow->module->labels.count && flow->module->labels.items[label].block == NO_INDEX &&
            flow->module->labels.items[label].kind != LABEL_LOCAL)
            return handle_of_label(flow, label);
    }
    input_refuse(restorer->input, "a pointer to label %" PRIu32 ", which no code can point to", number);
}

static RestoredArray *array_numbered(const Restorer *restorer, uint64_t number)
{
    if (number >= restorer->arrays.count)
        input_refuse(restorer->input, "a pointer is to no saved array");
    return &restorer->arrays.items[number];
}

Pointer take_pointer(Restorer *restorer)
{
    uint64_t target = take_word(restorer->input);
    if (target == POINTER_CODE)
        return (Pointer){take_code_pointer(restorer), 0};
    if (target < POINTER_FIRST_ARRAY)
        return (Pointer){handle_make(0, target == POINTER_API ? TAG_API : TAG_INVALID, 0), 0};
    Handle handle = array_numbered(restorer, target - POINTER_FIRST_ARRAY)->handle;
    return (Pointer){handle, take_signed(restorer->input)};
}

void restore_stack_arrays(Restorer *restorer)
{
    uint32_t *link = &restorer->machine->heap.stack_top;
    for (uint64_t target; (target = take_word(restorer->input)) != POINTER_NULL;) {
        RestoredArray *array = array_numbered(restorer, target - POINTER_FIRST_ARRAY);
        if (take_signed(restorer->input) != 0 || array->kind != SAVED_STACK || array->is_stacked)
            input_refuse(restorer->input, "the stack holds what is not a stack array, or holds one twice");
        array->is_stacked = true;
        restorer->unstacked--;
        *link = (uint32_t)array->handle;
        link = &array_with(restorer, array->handle)->next;
    }
    *link = 0;
}

/* Contents */

static void take_cells(Restorer *restorer, Array *array, uint32_t from, uint32_t to)
{
    if (array->type == T_VPTR) {
        for (; from < to; from++)
            ((Pointer *)array->cells)[from] = take_pointer(restorer);
        return;
    }
    unsigned shift = type_table[array->type].cell_shift;
    void *cells = (char *)array->cells + ((size_t)from << shift);
    take_bytes(restorer->input, cells, (size_t)(to - from) << shift);
    cells_reorder(array->type, cells, to - from);
    if (!cells_normalise(array->type, cells, to - from))
        input_refuse(restorer->input, "an element is not a value of %s", type_table[array->type].name);
}

/* Only a data block starts out written. A trusted module may read what is not, and then finds zeros. */
static void leave_unwritten(Restorer *restorer, Array *array, uint32_t from, uint32_t to)
{
    if (array->kind == ARRAY_READ_ONLY || (array->kind == ARRAY_STATIC && !main_flow(restorer)->unwrites))
        input_refuse(restorer->input, "an element is unwritten in an array where none can be");
    if (array->kind != ARRAY_STATIC)
        return;
    unsigned shift = type_table[array->type].cell_shift;
    memset((char *)array->cells + ((size_t)from << shift), 0, (size_t)(to - from) << shift);
    for (; from < to; from++)
        heap_mark_unwritten(&restorer->machine->heap, array, from);
}

static void restore_cells(Restorer *restorer, Array *array)
{
    if (!machine_bring_in(restorer->machine, array))
        task_out_of_memory(restorer->input->task);
    bool is_written = false;
    for (uint32_t from = 0, to; from < array->length; from = to, is_written = !is_written) {
        to = from + take_number(restorer->input, array->length - from, "a count of elements");
        if (to == from && (is_written || from > 0))
            input_refuse(restorer->input, "a stretch of elements is empty");
        if (is_written) {
            take_cells(restorer, array, from, to);
            array_mark_range(array, from, to);
        } else if (to > from) {
            leave_unwritten(restorer, array, from, to);
        }
    }
}

static Spot take_spot(Restorer *restorer)
{
    const Linkage *linkage = restorer->machine->linkage;
    uint64_t key = take_word(restorer->input);
    if (key == 0)
        return (Spot){0};
    uint32_t index = (uint32_t)(key >> 32), position = (uint32_t)key - 1;
    const Module *module = index < linkage->count ? linkage->modules[index].flow->module : NULL;
    if (module == NULL || position >= module->code.count ||
        !has_own_position(module->code.items[position].op))
        input_refuse(restorer->input, "an array's record names no allocation or free");
    return (Spot){&module->code.items[position], index};
}

static void restore_record(Restorer *restorer, Handle handle)
{
    if (!take_number(restorer->input, 1, "the mark of a record"))
        return;
    ArrayRecord record = {.handle = handle};
    record.length = take_number(restorer->input, MAX_ARRAY_LENGTH, "an array's length");
    record.made = take_spot(restorer);
    record.freed = take_spot(restorer);
    record.source = take_pointer(restorer).handle;
    if (!history_add_record(restorer->machine, &record))
        task_out_of_memory(restorer->input->task);
}

void restore_array_contents(Restorer *restorer)
{
    VEC_EACH (const RestoredArray, array, restorer->arrays) {
        bool is_alive = array->kind < SAVED_FREED || array->kind == SAVED_DATA_BLOCK;
        uint64_t printed_number = is_alive ? take_word(restorer->input) : 0;
        if (printed_number != 0 && !array_number_give(restorer->machine, array->handle, printed_number))
            task_out_of_memory(restorer->input->task);
        restore_record(restorer, array->handle);
        if (kind_has_cells(array->kind))
            restore_cells(restorer, array_with(restorer, array->handle));
    }
}
