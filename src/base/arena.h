/* arena.h - memory that is freed all at once, and arrays that grow in it.
 *
 * Allocation never returns NULL: when memory runs out, the arena's task fails (see task.h). */
#ifndef OSE_BASE_ARENA_H
#define OSE_BASE_ARENA_H

#include "base/memory.h"

typedef struct Task Task;
typedef struct ArenaChunk ArenaChunk;

typedef struct {
    OseAllocator allocator;
    Task *task; /* the task now allocating here */
    ArenaChunk *chunks;
    ArenaChunk *spare; /* chunks that arena_rewind gave back */
    char *next;
    char *end;
} Arena;

typedef struct {
    ArenaChunk *chunks;
    char *next;
    char *end;
} ArenaMark;

/* An empty arena that allocates for `task`. It may outlive the task, but then cannot grow. */
Arena arena_for(Task *task);
void arena_free(Arena *arena);

/* Returns `count` zeroed items. */
void *arena_array(Arena *arena, size_t count, size_t item_size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
/* Copies `length` bytes and ends them with a NUL. */
char *arena_string(Arena *arena, const char *text, size_t length);

#define ARENA_ARRAY(arena, type, count) ((type *)arena_array((arena), (count), sizeof(type)))
#define ARENA_NEW(arena, type) ARENA_ARRAY(arena, type, 1)

/* Rewinding frees, for reuse, everything allocated since the mark. */
ArenaMark arena_mark(const Arena *arena);
void arena_rewind(Arena *arena, ArenaMark mark);

/* A growable array; all zeros is empty. Growing moves the items. */
#define VEC(type)                                                                                            \
    struct {                                                                                                 \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                \
        uint32_t count;                                                                                      \
        uint32_t capacity;                                                                                   \
    }

void *arena_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size);

#define VEC_RESERVE(arena, vec, needed)                                                                      \
    ((size_t)(needed) > (vec).capacity                                                                       \
         ? (void)((vec).items =                                                                              \
                      arena_grow((arena), (vec).items, &(vec).capacity, (needed), sizeof *(vec).items))      \
         : (void)0)

/* The value must not itself push onto `vec`. */
#define VEC_PUSH(arena, vec, ...)                                                                            \
    (VEC_RESERVE(arena, vec, (size_t)(vec).count + 1), (vec).items[(vec).count] = (__VA_ARGS__),             \
     (void)(vec).count++)

#define VEC_POP(vec) ((vec).items[--(vec).count])
#define VEC_LAST(vec) ((vec).items[(vec).count - 1])

/* Runs the next statement with `item` pointing at each item, which must not move meanwhile. */
// NOLINTBEGIN(bugprone-macro-parentheses): `type` and `item` form a declaration
#define VEC_EACH(type, item, vec)                                                                            \
    for (type *item = (vec).items; item != NULL && item != (vec).items + (vec).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

typedef VEC(uint8_t) ByteVec;
typedef VEC(uint32_t) IndexVec;

void bytes_append(Arena *arena, ByteVec *bytes, const void *more, size_t size);

#endif
