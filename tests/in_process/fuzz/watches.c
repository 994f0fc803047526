/* A watch gives the same events however the network cuts it up, as JSON or as protobuf. Each object
 * goes on to ingest. The same bytes are also tried as the reply to a list. */
#include <string.h>

#include "base/buffer.h"
#include "fuzz.h"
#include "kube/events.h"
#include "observe/workload.h"

/* Returns false once the stream has gone wrong. */
static bool take_events(Arena *arena, const Kind *kind, Buffer *arrived, Buffer *told) {
    char *exact = memcpy(memory_zeroed(arrived->length), buffer_text(arrived), arrived->length);
    Bytes rest = {exact, arrived->length};
    Event event;
    Error error;
    bool ok;
    while ((ok = events_take(&rest, kind->fields, &event, &error)) && event.type) {
        const char *observed = event.object ? observe(arena, kind, event.object) : NULL;
        buffer_format(told, "%d %s\n", event.type, text_or(observed, "refused"));
        json_decref(event.object);
    }
    if (!ok)
        buffer_format(told, "%s", error.message);
    buffer_drop_front(arrived, arrived->length - rest.length);
    free(exact);
    return ok;
}

static const char *watch(Sample sample, const Kind *kind, size_t piece) {
    Buffer arrived = {0}, told = {0};
    bool ok = true;
    for (size_t at = 0; ok && at < sample.bytes.length; at += piece) {
        buffer_append(&arrived, sample.bytes.start + at, MIN(piece, sample.bytes.length - at));
        ok = take_events(sample.arena, kind, &arrived, &told);
    }
    const char *text = arena_copy(sample.arena, buffer_text(&told));
    buffer_free(&arrived);
    buffer_free(&told);
    return text;
}

typedef struct {
    Arena *arena;
    const Kind *kind;
} Listing;

static const Field *fields_for(void *listing, const json_t *object, const json_t *list) {
    return list ? ((Listing *)listing)->kind->fields : NULL;
}

static bool on_listed(void *context, json_t *object, const json_t *list, Error *error) {
    const Listing *listing = context;
    observe(listing->arena, listing->kind, object);
    return true;
}

void fuzz_watches(Sample sample) {
    const Kind *kind = memmem(sample.text, sample.bytes.length, "Node", 4) ? &KIND_NODE : &KIND_POD;
    assert(text_equal(watch(sample, kind, sample.bytes.length),
                      watch(sample, kind, 1 + sample.bytes.length % 61)));
    const ObjectSink sink = {&(Listing){sample.arena, kind}, on_listed, .fields_for = fields_for};
    Error error;
    if (!decode_bytes(sample.bytes.start, sample.bytes.length, &sink, &error))
        assert_blames_input(&error);
}
