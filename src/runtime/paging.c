/* paging.c - which arrays are resident, and where the others are in the host's swap space.
 *
 * Nothing marks an array as used, so the one that has been resident longest goes first. A loop over a few
 * arrays that do not fit together would then swap at every turn. Such a cycle is recognised by its misses,
 * and may pass the limit until the program moves on to another large array.
 *
 * An array that fills most of the limit, or more, would likewise leave for every small one. So once it has
 * come back, nothing leaves until others have added a share of its size, which pays for moving it again. */
#include "runtime/paging.h"

#include <inttypes.h>

#include "runtime/storage.h"

enum {
    EXTENT_CLASSES = 64, /* swap space is handed out in powers of two */
    SMALL_BLOCK = 64,    /* its records would outweigh what swapping it saves */
    LONGEST_CYCLE = 16,
    LARGE_SHARE = 16, /* an array is large above this fraction of the limit */
    HEADROOM_SHARE = 8
};

typedef struct {
    uint64_t *offsets;
    uint32_t count, capacity;
} Extents;

struct Paging {
    OseSwap swap;
    uint64_t resident;  /* the bytes of the blocks in the queue */
    uint64_t allowance; /* above the limit, for a cycle */
    uint64_t ceiling;   /* or 0; nothing leaves until `resident` would pass it */
    uint32_t capacity;  /* of the heap's pages; page 0 heads the queue */
    uint64_t pin;
    uint64_t misses, missed_bytes, cyclic_misses;
    uint64_t swap_size;
    Extents spare[EXTENT_CLASSES];
};

static Page *page_of(const Heap *heap, const Array *array)
{
    return &heap->pages[array - heap->arrays];
}

/* NULL for an array that is never swapped. */
static Page *page_if_any(const Heap *heap, const Array *array)
{
    bool has_page =
        (size_t)(array - heap->arrays) < heap->paging->capacity && page_of(heap, array)->length != 0;
    return has_page ? page_of(heap, array) : NULL;
}

static uint64_t size_of(const Array *array, const Page *page)
{
    return block_size(page->kind, array->type, page->length);
}

bool paging_start(Machine *machine, const OseSwap *swap)
{
    Paging *paging = machine->heap.paging = memory_allocate_zeroed(&machine->allocator, sizeof(Paging));
    if (paging == NULL)
        return false;
    paging->swap = *swap;
    paging->pin = 1;
    paging->misses = LONGEST_CYCLE;
    return true;
}

void paging_free(Machine *machine)
{
    Paging *paging = machine->heap.paging;
    if (paging == NULL)
        return;
    for (const Extents *spare = paging->spare; spare < paging->spare + EXTENT_CLASSES; spare++)
        memory_free(&machine->allocator, spare->offsets, spare->capacity * sizeof(uint64_t));
    memory_free(&machine->allocator, machine->heap.pages, paging->capacity * sizeof(Page));
    memory_free(&machine->allocator, paging, sizeof *paging);
}

bool paging_takes(const Paging *paging, uint64_t size)
{
    return size >= SMALL_BLOCK || size >= paging->swap.resident / SMALL_BLOCK / SMALL_BLOCK;
}

/* Swap space */

static unsigned extent_class(uint64_t size)
{
    return highest_bit(size - 1) + 1;
}

static uint64_t take_extent(Paging *paging, uint64_t size)
{
    Extents *spare = &paging->spare[extent_class(size)];
    if (spare->count > 0)
        return spare->offsets[--spare->count];
    uint64_t offset = paging->swap_size;
    paging->swap_size += BIT(extent_class(size));
    return offset;
}

/* With no memory to note it in, the extent is only never used again. */
static void give_back_extent(Machine *machine, uint64_t offset, uint64_t size)
{
    Extents *spare = &machine->heap.paging->spare[extent_class(size)];
    if (spare->count == spare->capacity) {
        uint32_t capacity = 2 * spare->capacity + 8;
        uint64_t *offsets = memory_resize(&machine->allocator, spare->offsets,
                                          spare->capacity * sizeof offset, capacity * sizeof offset);
        if (offsets == NULL)
            return;
        spare->offsets = offsets;
        spare->capacity = capacity;
    }
    spare->offsets[spare->count++] = offset;
}

/* The bytes of a block that mean anything: all of them with a bitmap, and otherwise the run. */
typedef struct {
    size_t start, size;
} Span;

static Span span_of(const Array *array, const Page *page)
{
    unsigned shift = type_table[array->type].cell_shift;
    return page->has_bitmap ? (Span){0, (size_t)size_of(array, page)}
                            : (Span){(size_t)page->first << shift, (size_t)page->ready << shift};
}

/* The queue */

static void enqueue(Heap *heap, const Array *array)
{
    uint32_t slot = (uint32_t)(array - heap->arrays);
    Page *page = &heap->pages[slot];
    page->older = heap->pages[0].older;
    page->newer = 0;
    heap->pages[page->older].newer = heap->pages[0].older = slot;
    heap->paging->resident += size_of(array, page);
}

static void dequeue(Heap *heap, const Array *array)
{
    const Page *page = page_of(heap, array);
    heap->pages[page->older].newer = page->newer;
    heap->pages[page->newer].older = page->older;
    heap->paging->resident -= size_of(array, page);
}

static bool swap_out(Machine *machine, Array *array)
{
    Heap *heap = &machine->heap;
    Paging *paging = heap->paging;
    Page *page = page_of(heap, array);
    uint64_t size = size_of(array, page);
    page->kind = array->kind;
    page->first = (uint32_t)array->first;
    page->ready = (uint32_t)array->ready;
    page->append_limit = array->append_limit;
    page->has_bitmap = array->written != NULL;
    page->offset = take_extent(paging, size);
    Span span = span_of(array, page);
    OseBytes bytes = {(const uint8_t *)array->cells + span.start, span.size};
    const char *problem =
        span.size == 0 ? NULL : paging->swap.write(paging->swap.context, page->offset, bytes);
    if (problem != NULL) {
        give_back_extent(machine, page->offset, size);
        return machine_trap(machine, OSE_TRAP_BAD_ALLOC, "cannot swap out %s[%" PRIu32 "]: %s",
                            type_table[array->type].name, page->length, problem);
    }
    if (machine->forget_cells != NULL)
        machine->forget_cells(machine);
    dequeue(heap, array);
    memory_free(&machine->allocator, array->cells, (size_t)size);
    heap->block_bytes -= size;
    array->kind = ARRAY_SWAPPED;
    array->cells = array->written = NULL;
    array->first = array->ready = array->length = array->append_limit = 0;
    views_follow_parent(heap, array);
    return true;
}

/* The records of all arrays count too, but leave at least a quarter of the limit. */
static uint64_t budget(const Heap *heap)
{
    uint64_t limit = heap->paging->swap.resident;
    uint64_t records = (uint64_t)heap->count * (sizeof(Array) + sizeof(Page));
    return (records < limit - limit / 4 ? limit - records : limit / 4) + heap->paging->allowance;
}

static bool evict_for(Machine *machine, uint64_t size)
{
    Heap *heap = &machine->heap;
    Paging *paging = heap->paging;
    if (paging->resident + size <= paging->ceiling)
        return true;
    paging->ceiling = 0;
    for (uint32_t slot = heap->pages[0].newer, next; slot != 0 && paging->resident + size > budget(heap);
         slot = next) {
        next = heap->pages[slot].newer;
        if (heap->pages[slot].pin != paging->pin && !swap_out(machine, &heap->arrays[slot]))
            return false;
    }
    return true;
}

static void end_cycle_if_large(Paging *paging, uint64_t size)
{
    if (size > paging->swap.resident / LARGE_SHARE)
        paging->allowance = paging->cyclic_misses = 0;
}

/* The longer a cycle is, the more it may be a series of whole passes, so the more laps it must show. */
static void note_miss(Paging *paging, Page *page, uint64_t size)
{
    uint64_t period = ++paging->misses - page->last_miss;
    paging->missed_bytes += size;
    if (period > LONGEST_CYCLE)
        end_cycle_if_large(paging, size);
    else if (++paging->cyclic_misses >= period * period * period &&
             paging->allowance < paging->missed_bytes - page->missed_bytes)
        paging->allowance = paging->missed_bytes - page->missed_bytes;
    page->last_miss = paging->misses;
    page->missed_bytes = paging->missed_bytes;
}

static bool swap_in(Machine *machine, Array *array)
{
    Heap *heap = &machine->heap;
    const OseSwap *swap = &heap->paging->swap;
    Page *page = page_of(heap, array);
    size_t size = (size_t)size_of(array, page);
    note_miss(heap->paging, page, size);
    if (!evict_for(machine, size))
        return false;
    uint8_t *cells = storage_allocate(machine, size);
    Span span = span_of(array, page);
    const char *problem = cells == NULL ? "the host has no memory"
                          : span.size == 0
                              ? NULL
                              : swap->read(swap->context, page->offset, cells + span.start, span.size);
    if (problem != NULL) {
        memory_free(&machine->allocator, cells, size);
        return machine_trap(machine, OSE_TRAP_BAD_ALLOC, "cannot swap in %s[%" PRIu32 "]: %s",
                            type_table[array->type].name, page->length, problem);
    }
    give_back_extent(machine, page->offset, size);
    heap->block_bytes += size;
    array->kind = page->kind;
    array->cells = cells;
    array->first = page->first;
    array->ready = page->ready;
    array->length = page->length;
    array->append_limit = page->append_limit;
    array->written = page->has_bitmap ? array_bitmap_room(array) : NULL;
    views_follow_parent(heap, array);
    enqueue(heap, array);
    if (size > budget(heap) / 2)
        heap->paging->ceiling = heap->paging->resident + size / HEADROOM_SHARE;
    return true;
}

/* The heap's side */

bool paging_make_room(Machine *machine, uint64_t size)
{
    Heap *heap = &machine->heap;
    Paging *paging = heap->paging;
    if (paging->capacity <= heap->count) {
        uint32_t capacity = heap->count + heap->count / 8;
        Page *pages = memory_resize(&machine->allocator, heap->pages, paging->capacity * sizeof(Page),
                                    capacity * sizeof(Page));
        if (pages == NULL)
            return false;
        memset(pages + paging->capacity, 0, (capacity - paging->capacity) * sizeof(Page));
        heap->pages = pages;
        paging->capacity = capacity;
    }
    paging_unpin_all(paging);
    end_cycle_if_large(paging, size);
    return evict_for(machine, size);
}

void paging_admit(Heap *heap, const Array *array)
{
    *page_of(heap, array) = (Page){.length = array->length, .kind = array->kind};
    enqueue(heap, array);
}

void paging_dismiss(Machine *machine, Array *array)
{
    Page *page = page_if_any(&machine->heap, array);
    if (page == NULL)
        return;
    if (array->kind == ARRAY_SWAPPED) {
        give_back_extent(machine, page->offset, size_of(array, page));
        array->kind = page->kind;
        array->length = page->length;
    } else {
        dequeue(&machine->heap, array);
    }
    page->length = 0;
}

static Array *holder_of(const Heap *heap, const Array *array)
{
    return &heap->arrays[array->is_view ? view_links(heap, array)->parent : (size_t)(array - heap->arrays)];
}

bool paging_bring_in(Machine *machine, const Array *array)
{
    Array *holder = holder_of(&machine->heap, array);
    if (holder->kind != ARRAY_SWAPPED)
        return true;
    paging_unpin_all(machine->heap.paging);
    return swap_in(machine, holder);
}

bool paging_pin(Machine *machine, const Array *array)
{
    Array *holder = holder_of(&machine->heap, array);
    Page *page = page_if_any(&machine->heap, holder);
    if (page != NULL)
        page->pin = machine->heap.paging->pin;
    return holder->kind != ARRAY_SWAPPED || swap_in(machine, holder);
}

void paging_unpin_all(Paging *paging)
{
    paging->pin++;
}
