/* storage.c - the table of slots, and the memory for cells.
 *
 * Small blocks are cut from slabs, and each belongs to a slot for as long as its slab lasts, so the usual
 * allocation is one pop from the list of its size class. Whenever the heap is about to grow a quarter past
 * what it held at the last sweep, slabs with no live block go back to the host. A program could keep one
 * block of each slab alive, so once the slabs add up to the memory limit no more are made. */
#include "runtime/storage.h"

enum { SLAB_BLOCKS = 64, SLACK_BYTES = 1 << 20, MAX_SLOTS = INT32_MAX / sizeof(Array) };

struct Slab {
    Slab *next;
    uint32_t size_class;
    uint32_t idle; /* during a sweep, how many of its blocks are free */
    uint64_t blocks[];
};

static size_t slab_size(size_t size_class)
{
    return sizeof(Slab) + SLAB_BLOCKS * size_class * SIZE_CLASS_BYTES;
}

/* A slab ties up its slots too. */
static size_t slab_cost(size_t size_class)
{
    return slab_size(size_class) + SLAB_BLOCKS * sizeof(Array);
}

static Slab *slab_of(const Array *array, size_t size_class)
{
    size_t before = (array->slab_place - 1U) * size_class * SIZE_CLASS_BYTES;
    return (Slab *)((char *)array->cells - before - offsetof(Slab, blocks));
}

bool storage_reserve(Machine *machine, uint32_t capacity)
{
    Heap *heap = &machine->heap;
    Array *arrays = memory_resize(&machine->allocator, heap->arrays, heap->capacity * sizeof(Array),
                                  capacity * sizeof(Array));
    if (arrays == NULL)
        return false;
    heap->arrays = arrays;
    heap->capacity = capacity;
    for (Array *array = arrays; array < arrays + heap->count; array++) {
        if (array->written != NULL && bitmap_is_in_descriptor(array->kind, array->length))
            array->written = &array->next;
    }
    return true;
}

static bool reserve_more(Machine *machine, uint32_t more)
{
    const Heap *heap = &machine->heap;
    if (more <= heap->capacity - heap->count)
        return true;
    uint32_t capacity = heap->capacity * 2 + more;
    return more <= MAX_SLOTS - heap->count &&
           storage_reserve(machine, capacity < MAX_SLOTS ? capacity : MAX_SLOTS);
}

/* There must be room for it. */
static Array *next_slot(Heap *heap)
{
    if (heap->free[0] != 0)
        return slot_pop(heap, 0);
    Array *array = &heap->arrays[heap->count];
    *array = (Array){.handle = handle_make(heap->count++ * (uint32_t)sizeof(Array), TAG_INVALID, 1)};
    return array;
}

Array *storage_take_slot(Machine *machine)
{
    return machine->heap.free[0] != 0 || reserve_more(machine, 1) ? next_slot(&machine->heap) : NULL;
}

static void take_idle_slots_from_list(Heap *heap, size_t size_class)
{
    for (uint32_t slot = heap->free[size_class]; slot != 0; slot = heap_slot(heap, slot)->next)
        slab_of(heap_slot(heap, slot), size_class)->idle++;
    for (uint32_t *link = &heap->free[size_class]; *link != 0;) {
        Array *array = heap_slot(heap, *link);
        if (slab_of(array, size_class)->idle < SLAB_BLOCKS) {
            link = &array->next;
            continue;
        }
        *link = array->next;
        array->cells = NULL;
        array->slab_place = 0;
        slot_push(heap, 0, array);
    }
}

static void sweep(Machine *machine)
{
    Heap *heap = &machine->heap;
    for (size_t size_class = 1; size_class < SIZE_CLASSES; size_class++)
        take_idle_slots_from_list(heap, size_class);
    for (Slab **link = &heap->slabs; *link != NULL;) {
        Slab *slab = *link;
        if (slab->idle < SLAB_BLOCKS) {
            slab->idle = 0;
            link = &slab->next;
            continue;
        }
        *link = slab->next;
        heap->slab_bytes -= slab_cost(slab->size_class);
        memory_free(&machine->allocator, slab, slab_size(slab->size_class));
    }
}

static void before_growing(Machine *machine, uint64_t more)
{
    Heap *heap = &machine->heap;
    uint64_t held = heap->slab_bytes + heap->block_bytes + more;
    if (held <= heap->swept_bytes + heap->swept_bytes / 4 + SLACK_BYTES)
        return;
    sweep(machine);
    heap->swept_bytes = heap->slab_bytes + heap->block_bytes + more;
}

/* Fills an empty list, in rising order of address. */
static bool add_slab(Machine *machine, size_t size_class)
{
    Heap *heap = &machine->heap;
    before_growing(machine, slab_cost(size_class));
    if (heap->slab_bytes > SLACK_BYTES && heap->slab_bytes - SLACK_BYTES > heap->max_memory)
        return false;
    Slab *slab = reserve_more(machine, SLAB_BLOCKS)
                     ? memory_allocate(&machine->allocator, slab_size(size_class))
                     : NULL;
    if (slab == NULL)
        return false;
    *slab = (Slab){heap->slabs, (uint32_t)size_class, 0};
    heap->slabs = slab;
    heap->slab_bytes += slab_cost(size_class);

    uint32_t *link = &heap->free[size_class];
    for (size_t place = 0; place < SLAB_BLOCKS; place++) {
        Array *array = next_slot(heap);
        array->cells = (char *)slab->blocks + place * size_class * SIZE_CLASS_BYTES;
        array->slab_place = (uint8_t)(place + 1);
        *link = (uint32_t)array->handle;
        link = &array->next;
    }
    *link = 0;
    return true;
}

static Array *take_own_block(Machine *machine, size_t size)
{
    before_growing(machine, size);
    void *cells = storage_allocate(machine, size);
    Array *array = cells == NULL ? NULL : storage_take_slot(machine);
    if (array == NULL) {
        memory_free(&machine->allocator, cells, size);
        return NULL;
    }
    array->cells = cells;
    machine->heap.block_bytes += size;
    return array;
}

Array *storage_take_block(Machine *machine, uint64_t size, bool may_use_slab)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size_t size_class = (size_t)size / SIZE_CLASS_BYTES;
    if (!may_use_slab || size_class >= SIZE_CLASSES ||
        (machine->heap.free[size_class] == 0 && !add_slab(machine, size_class)))
        return take_own_block(machine, (size_t)size);
    Array *array = slot_pop(&machine->heap, size_class);
    if (machine->zero_fills)
        memset(array->cells, 0, (size_t)size);
    return array;
}

/* A retired slot hands its place in a slab to a new one. If there is none to be had, the place stays idle. */
static void pass_on_block(Machine *machine, const Array retired, size_t size_class)
{
    Array *heir = storage_take_slot(machine);
    if (heir == NULL)
        return;
    heir->cells = retired.cells;
    heir->slab_place = retired.slab_place;
    slot_push(&machine->heap, size_class, heir);
}

void storage_give_back(Machine *machine, Array *array, uint64_t size, bool retires)
{
    size_t size_class = array->slab_place != 0 ? (size_t)size / SIZE_CLASS_BYTES : 0;
    if (size_class == 0 && array->cells != NULL) {
        memory_free(&machine->allocator, array->cells, (size_t)size);
        machine->heap.block_bytes -= size;
        array->cells = NULL;
    }
    if (!retires)
        slot_push(&machine->heap, size_class, array);
    else if (size_class != 0)
        pass_on_block(machine, *array, size_class);
}

void heap_free(Machine *machine)
{
    Heap *heap = &machine->heap;
    const OseAllocator *allocator = &machine->allocator;
    for (uint32_t slot = SLOT_FIRST_BLOCK; heap->block_bytes > 0 && slot < heap->count; slot++) {
        const Array *array = &heap->arrays[slot];
        if (array->slab_place == 0 && array->cells != NULL && !array->is_view && !array->is_lent) {
            size_t size = (size_t)block_size(array->kind, array->type, array->length);
            memory_free(allocator, array->cells, size);
            heap->block_bytes -= size;
        }
    }
    while (heap->slabs != NULL) {
        Slab *slab = heap->slabs;
        heap->slabs = slab->next;
        memory_free(allocator, slab, slab_size(slab->size_class));
    }
    memory_free(allocator, heap->views, heap->view_capacity * sizeof(ViewLinks));
    memory_free(allocator, heap->arrays, heap->capacity * sizeof(Array));
}
