/* heap.c - making and freeing arrays.
 *
 * A freed slot with a small block keeps it, on a list for its size class, so that the usual allocation is
 * one pop and a few stores. Each list is bounded, so little memory is held that the program cannot see. */
#include <inttypes.h>

#include "runtime/machine.h"

enum {
    ARRAY_OVERHEAD = 64, /* what a descriptor counts for on every host */
    KEPT_PER_CLASS = 128,
    FIRST_SPARE_SLOTS = 32,
    LAST_GENERATION = (1 << (64 - HANDLE_GENERATION_SHIFT)) - 1,
    MAX_SLOTS = INT32_MAX / sizeof(Array)
};

#define DEFAULT_MAX_MEMORY ((uint64_t)1 << 30)

_Static_assert(sizeof(Array) <= 56, "a descriptor and its block's rounding should fit ARRAY_OVERHEAD");

static uint64_t counted_size(unsigned type, uint32_t length)
{
    return ARRAY_OVERHEAD + ((uint64_t)length << type_table[type].cell_shift) + (length + 7) / 8;
}

static size_t needed_size(unsigned type, uint32_t length)
{
    return cells_size(type, length) + bitmap_size(length);
}

static unsigned size_class_of(size_t size)
{
    size_t size_class = size / SIZE_CLASS_BYTES + 1;
    return size_class < SIZE_CLASSES ? (unsigned)size_class : 0;
}

static size_t block_size(unsigned size_class, unsigned type, uint32_t length)
{
    return size_class != 0 ? (size_t)size_class * SIZE_CLASS_BYTES : needed_size(type, length);
}

static Array *list_pop(Heap *heap, FreeList *list)
{
    Array *array = heap_slot(heap, list->first);
    list->first = array->next;
    list->count--;
    return array;
}

static void list_push(FreeList *list, Array *array)
{
    array->next = list->first;
    list->first = (uint32_t)array->handle;
    list->count++;
}

static bool reserve_slots(Machine *machine, uint32_t capacity)
{
    Heap *heap = &machine->heap;
    Array *arrays = memory_resize(&machine->allocator, heap->arrays, heap->capacity * sizeof(Array),
                                  capacity * sizeof(Array));
    if (arrays == NULL)
        return false;
    heap->arrays = arrays;
    heap->capacity = capacity;
    return true;
}

/* A free slot without cells, or NULL. */
static Array *take_slot(Machine *machine)
{
    Heap *heap = &machine->heap;
    if (heap->free[0].first != 0)
        return list_pop(heap, &heap->free[0]);
    if (heap->count == heap->capacity) {
        uint32_t capacity = heap->capacity < MAX_SLOTS / 2 ? heap->capacity * 2 : MAX_SLOTS;
        if (capacity == heap->capacity || !reserve_slots(machine, capacity))
            return NULL;
    }
    Array *array = &heap->arrays[heap->count];
    *array = (Array){.handle = handle_make(heap->count++ * (uint32_t)sizeof(Array), TAG_INVALID, 1)};
    return array;
}

/* A free slot with a new block, or NULL. */
static Array *take_slot_and_block(Machine *machine, unsigned type, uint32_t length)
{
    unsigned size_class = size_class_of(needed_size(type, length));
    size_t size = block_size(size_class, type, length);
    void *cells = machine->zero_fills ? memory_allocate_zeroed(&machine->allocator, size)
                                      : memory_allocate(&machine->allocator, size);
    Array *array = cells == NULL ? NULL : take_slot(machine);
    if (array == NULL) {
        memory_free(&machine->allocator, cells, size);
        return NULL;
    }
    array->cells = cells;
    array->size_class = (uint8_t)size_class;
    return array;
}

/* A free slot that has kept a block of the right size, or NULL. */
static ALWAYS_INLINE Array *take_kept_slot(Heap *heap, unsigned type, uint32_t length)
{
    unsigned size_class = size_class_of(needed_size(type, length));
    return size_class != 0 && heap->free[size_class].first != 0 ? list_pop(heap, &heap->free[size_class])
                                                                : NULL;
}

/* A free slot already shows no run and no bitmap. */
static ALWAYS_INLINE Handle open_array(Heap *heap, Array *array, ArrayKind kind, unsigned type,
                                       uint32_t length)
{
    heap->room -= counted_size(type, length);
    array->length = length;
    array->append_limit = length;
    array->type = (uint8_t)type;
    array->kind = (uint8_t)kind;
    if (kind == ARRAY_STACK) {
        array->next = heap->stack_top;
        heap->stack_top = (uint32_t)array->handle;
    }
    return array->handle |= (Handle)type << HANDLE_TAG_SHIFT;
}

/* NULL when the limit or the host refuses. */
static Array *make_array(Machine *machine, ArrayKind kind, unsigned type, uint32_t length)
{
    if (counted_size(type, length) > machine->heap.room)
        return NULL;
    Array *array = take_kept_slot(&machine->heap, type, length);
    if (array == NULL)
        array = take_slot_and_block(machine, type, length);
    else if (machine->zero_fills)
        memset(array->cells, 0, cells_size(type, length));
    if (array != NULL) {
        open_array(&machine->heap, array, kind, type, length);
        array->ready = machine->keeps_records ? 0 : length;
    }
    return array;
}

static void drop_block(Machine *machine, Array *array)
{
    memory_free(&machine->allocator, array->cells, block_size(array->size_class, array->type, array->length));
    array->cells = NULL;
    array->size_class = 0;
}

static uint32_t generation_of(const Array *array)
{
    return (uint32_t)(array->handle >> HANDLE_GENERATION_SHIFT);
}

static ALWAYS_INLINE void close_array(Heap *heap, Array *array)
{
    heap->room += counted_size(array->type, array->length);
    array->handle = handle_make((uint32_t)array->handle, TAG_INVALID, generation_of(array) + 1);
    array->first = 0;
    array->ready = 0;
    array->written = NULL;
    array->length = 0;
    array->append_limit = 0;
    array->was_unwritten = false;
}

static NOINLINE bool free_array_and_block(Machine *machine, Array *array)
{
    bool retires = generation_of(array) == LAST_GENERATION;
    drop_block(machine, array);
    close_array(&machine->heap, array);
    if (!retires)
        list_push(&machine->heap.free[0], array);
    return true;
}

/* Returns true, so that the rare case is a tail call and the usual one needs no stack frame. */
static ALWAYS_INLINE bool free_array(Machine *machine, Array *array)
{
    FreeList *list = &machine->heap.free[array->size_class];
    if (UNLIKELY(array->size_class == 0 || list->count == KEPT_PER_CLASS ||
                 generation_of(array) == LAST_GENERATION))
        return free_array_and_block(machine, array);
    close_array(&machine->heap, array);
    list_push(list, array);
    return true;
}

static bool is_valid_array(int32_t type, int32_t length)
{
    return is_data_type(type) && (uint32_t)length <= MAX_ARRAY_LENGTH;
}

static NOINLINE bool trap_invalid_array(Machine *machine, OseTrapKind kind, int32_t type, int32_t length)
{
    if (!is_data_type(type))
        return machine_trap(machine, kind, "%" PRId32 " is not an element type", type);
    return machine_trap(machine, kind, "length %" PRId32 " is outside 0 to %d", length, MAX_ARRAY_LENGTH);
}

static NOINLINE bool trap_no_room(Machine *machine, OseTrapKind kind, unsigned type, uint32_t length)
{
    const Heap *heap = &machine->heap;
    const char *name = type_table[type].name;
    if (counted_size(type, length) <= heap->room)
        return machine_trap(machine, kind, "the host has no memory for %s[%" PRIu32 "]", name, length);
    return machine_trap(
        machine, kind, "%s[%" PRIu32 "] takes %" PRIu64 " bytes, and would pass the memory limit of %" PRIu64,
        name, length, counted_size(type, length), heap->max_memory);
}

static NOINLINE Handle allocate_or_trap(Machine *machine, int32_t type, int32_t length, ArrayKind kind)
{
    if (!is_valid_array(type, length))
        return trap_invalid_array(machine, OSE_TRAP_BAD_ALLOC, type, length);
    Array *array = make_array(machine, kind, (unsigned)type, (uint32_t)length);
    if (array == NULL)
        return trap_no_room(machine, kind == ARRAY_STACK ? OSE_TRAP_STACK_OVERFLOW : OSE_TRAP_BAD_ALLOC,
                            (unsigned)type, (uint32_t)length);
    return array->handle;
}

static ALWAYS_INLINE Handle allocate(Machine *machine, int32_t type, int32_t length, ArrayKind kind)
{
    Heap *heap = &machine->heap;
    if (LIKELY(is_valid_array(type, length) && machine->keeps_records && !machine->zero_fills &&
               counted_size(type, length) <= heap->room)) {
        Array *array = take_kept_slot(heap, type, length);
        if (LIKELY(array != NULL))
            return open_array(heap, array, kind, type, length);
    }
    return allocate_or_trap(machine, type, length, kind);
}

Handle machine_malloc(Machine *machine, int32_t type, int32_t length)
{
    return allocate(machine, type, length, ARRAY_HEAP);
}

Handle machine_talloc(Machine *machine, int32_t type, int32_t length)
{
    return allocate(machine, type, length, ARRAY_STACK);
}

static NOINLINE Array *make_filled(Machine *machine, ArrayKind kind, unsigned type, uint32_t length,
                                   const void *cells)
{
    Array *array = make_array(machine, kind, type, length);
    if (array != NULL && length > 0) {
        size_t size = (size_t)length << type_table[type].cell_shift;
        if (cells != NULL)
            memcpy(array->cells, cells, size);
        else
            memset(array->cells, 0, size);
        array->ready = length;
    }
    return array;
}

Handle machine_new_read_only(Machine *machine, OseBytes bytes)
{
    if (bytes.size > MAX_ARRAY_LENGTH)
        return machine_trap(machine, OSE_TRAP_BAD_ALLOC,
                            "%zu bytes are more than an array holds, which is %d", bytes.size,
                            MAX_ARRAY_LENGTH);
    Array *array = make_filled(machine, ARRAY_READ_ONLY, T_UINT8, (uint32_t)bytes.size, bytes.data);
    if (array == NULL)
        return trap_no_room(machine, OSE_TRAP_BAD_ALLOC, T_UINT8, (uint32_t)bytes.size);
    return array->handle;
}

/* Says which of MFREE's conditions is the first to fail. */
static NOINLINE bool trap_bad_free(Machine *machine, int32_t type, int32_t length, Handle handle,
                                   int64_t index)
{
    static const char *const kind_names[] = {[ARRAY_STATIC] = "a data block",
                                             [ARRAY_STACK] = "a stack array",
                                             [ARRAY_READ_ONLY] = "a read-only array"};
    if (!is_valid_array(type, length))
        return trap_invalid_array(machine, OSE_TRAP_BAD_FREE, type, length);
    if (handle_tag(handle) != (unsigned)type)
        return machine_trap(machine, OSE_TRAP_BAD_FREE, "mfree of %s is given a pointer to %s",
                            type_table[type].name, tag_name(handle_tag(handle)));
    if (index != 0)
        return machine_trap(machine, OSE_TRAP_BAD_FREE, "the pointer is at element %" PRId64 ", not 0",
                            index);

    const Array *array = heap_resolve(&machine->heap, handle, (unsigned)type);
    if (array->kind == ARRAY_NONE)
        return machine_trap(machine, OSE_TRAP_DEAD_POINTER, "the array has already been freed");
    if (array->kind != ARRAY_HEAP)
        return machine_trap(machine, OSE_TRAP_BAD_FREE, "%s did not come from malloc",
                            kind_names[array->kind]);
    return machine_trap(machine, OSE_TRAP_BAD_FREE, "the array has length %" PRIu32 ", not %" PRId32,
                        array->length, length);
}

bool machine_mfree(Machine *machine, int32_t type, int32_t length, Handle handle, int64_t index)
{
    Array *array = heap_slot(&machine->heap, (uint32_t)handle);
    if (UNLIKELY(array->handle != handle || array->kind != ARRAY_HEAP || array->type != type ||
                 array->length != (uint32_t)length || index != 0))
        return trap_bad_free(machine, type, length, handle, index);
    return free_array(machine, array);
}

bool machine_tfree(Machine *machine, int32_t type, int32_t length, const Pointer *pointer)
{
    Array *top = heap_slot(&machine->heap, machine->heap.stack_top);
    if (UNLIKELY(top->kind != ARRAY_STACK))
        return machine_trap(machine, OSE_TRAP_STACK_MISMATCH, "tfree finds no array on top of the stack");
    if (UNLIKELY(top->type != type || top->length != (uint32_t)length))
        return machine_trap(machine, OSE_TRAP_STACK_MISMATCH,
                            "tfree names %s[%" PRId32 "], but the top of the stack is %s[%" PRIu32 "]",
                            is_data_type(type) ? type_table[type].name : "no type", length,
                            type_table[top->type].name, top->length);
    if (UNLIKELY(pointer != NULL && (pointer->handle != top->handle || pointer->index != 0)))
        return machine_trap(machine, OSE_TRAP_STACK_MISMATCH,
                            "the pointer is not at the start of the array on top of the stack");
    machine->heap.stack_top = top->next;
    return free_array(machine, top);
}

/* Data blocks count against the limit but are never refused by it: the module's size bounds them. */
bool heap_init(Machine *machine, uint64_t max_memory)
{
    const Linkage *linkage = machine->linkage;
    const Flow *last = linkage->modules[linkage->count - 1].flow;
    Heap *heap = &machine->heap;
    *heap = (Heap){.room = UINT64_MAX, .max_memory = max_memory != 0 ? max_memory : DEFAULT_MAX_MEMORY};
    if (!reserve_slots(machine,
                       SLOT_FIRST_BLOCK + last->first_slot + last->module->blocks.count + FIRST_SPARE_SLOTS))
        return false;
    while (heap->count < SLOT_FIRST_BLOCK)
        heap->arrays[heap->count++] = (Array){.handle = UINT64_MAX};

    for (uint32_t i = 0; i < linkage->count; i++) {
        VEC_EACH (const DataBlock, block, linkage->modules[i].flow->module->blocks) {
            if (make_filled(machine, ARRAY_STATIC, block->type, block->length, block->cells) == NULL) {
                heap_free(machine);
                return false;
            }
        }
    }
    uint64_t used = UINT64_MAX - heap->room;
    heap->room = used < heap->max_memory ? heap->max_memory - used : 0;
    return true;
}

void heap_free(Machine *machine)
{
    Heap *heap = &machine->heap;
    for (uint32_t slot = SLOT_FIRST_BLOCK; slot < heap->count; slot++)
        drop_block(machine, &heap->arrays[slot]);
    memory_free(&machine->allocator, heap->arrays, heap->capacity * sizeof(Array));
}
