#include "simulate/event_queue.h"

static bool is_before(const Event *a, const Event *b) {
    return a->time != b->time ? a->time < b->time : a->serial < b->serial;
}

void event_queue_add(EventQueue *events, Event event) {
    event.serial = events->added++;
    LIST_PUSH(events->arena, events->heap, event);
    Event *heap = events->heap.items;
    size_t place = events->heap.count - 1;
    for (; place && is_before(&event, &heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = event;
}

int64_t event_queue_next_time(const EventQueue *events) {
    return events->heap.count ? events->heap.items[0].time : INT64_MAX;
}

Event event_queue_take(EventQueue *events) {
    Event *heap = events->heap.items;
    const size_t count = --events->heap.count;
    const Event first = heap[0], last = heap[count];
    size_t place = 0;
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && is_before(&heap[child + 1], &heap[child]);
        if (!is_before(&heap[child], &last))
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first;
}
