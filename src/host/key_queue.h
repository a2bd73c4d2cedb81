/* key_queue.h - key presses that the guest has not taken yet. */
#ifndef OSE_HOST_KEY_QUEUE_H
#define OSE_HOST_KEY_QUEUE_H

#include "osecpu.h"

enum { KEY_QUEUE_CAPACITY = 4096 };

typedef struct {
    uint32_t oldest;
    uint32_t count;
    int32_t keys[KEY_QUEUE_CAPACITY];
} KeyQueue;

/* A full queue drops the key. */
static inline void key_queue_add(KeyQueue *queue, int32_t key)
{
    if (queue->count < KEY_QUEUE_CAPACITY)
        queue->keys[(queue->oldest + queue->count++) % KEY_QUEUE_CAPACITY] = key;
}

/* The oldest key, or -1. */
static inline int32_t key_queue_next(KeyQueue *queue, bool consume)
{
    if (queue->count == 0)
        return -1;
    int32_t key = queue->keys[queue->oldest];
    if (consume) {
        queue->oldest = (queue->oldest + 1) % KEY_QUEUE_CAPACITY;
        queue->count--;
    }
    return key;
}

#endif
