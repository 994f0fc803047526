/* Protobuf, and the events of a watch. Each input is in a block of its exact size, so that the
 * sanitizer sees any read beyond it. */
#include <string.h>

#include "base/text.h"
#include "kube/events.h"
#include "observe/ingest.h"
#include "observe/workload.h"
#include "support.h"

static Error error;

static Bytes join(const Bytes *parts) {
    Buffer whole = {0};
    for (; parts->start; parts++)
        buffer_append(&whole, parts->start, parts->length);
    char *copy = arena_alloc(test_arena, whole.length + 1, 1);
    const Bytes joined = {memcpy(copy, buffer_text(&whole), whole.length), whole.length};
    buffer_free(&whole);
    return joined;
}

#define JOIN(...) join((const Bytes[]){__VA_ARGS__, {0}})

static Bytes raw(const char *characters) {
    return (Bytes){characters, strlen(characters)};
}

static Bytes varint(uint64_t value) {
    char bytes[10];
    size_t length = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[length++] = (char)(value | 0x80);
    bytes[length++] = (char)value;
    return JOIN({bytes, length});
}

static Bytes number(uint64_t tag, int64_t value) {
    return JOIN(varint(tag << 3), varint((uint64_t)value));
}

static Bytes member(uint64_t tag, Bytes bytes) {
    return JOIN(varint(tag << 3 | 2), varint(bytes.length), bytes);
}

#define MESSAGE(tag, ...) member(tag, JOIN(__VA_ARGS__))

static Bytes text(uint64_t tag, const char *characters) {
    return member(tag, raw(characters));
}

static Bytes envelope(const char *kind, Bytes content) {
    return JOIN({"k8s", 4}, MESSAGE(1, text(1, "v1"), text(2, kind)), member(2, content));
}

static Bytes framed(const char *type, Bytes object) {
    const Bytes frame = JOIN(text(1, type), member(2, member(1, object)));
    const char length[] = {0, 0, (char)(frame.length >> 8), (char)frame.length};
    return JOIN({length, sizeof length}, frame);
}

/* It has a field of every type, and one that no table names. */
static Bytes sample_pod(void) {
    const Bytes requests = MESSAGE(2, text(1, "cpu"), member(2, text(1, "1500m")));
    const Bytes expression = MESSAGE(2, text(1, "app"), text(2, "In"), text(3, "a"), text(3, "b"));
    return JOIN(MESSAGE(1, text(1, "web"), text(3, ""), member(8, number(1, 86400)),
                        MESSAGE(11, text(1, "app"), text(2, "web"))),
                MESSAGE(2, MESSAGE(1, text(1, "data"), member(2, member(10, text(1, "claim")))),
                        MESSAGE(2, text(7, "secret"), member(8, requests)), number(11, 1),
                        number(37, 0), number(25, -5), member(33, member(4, expression))),
                member(3, text(1, "Pending")));
}

#define SAMPLE_POD                                                                                 \
    "'metadata': {'name': 'web', 'creationTimestamp': '1970-01-02T00:00:00Z',"                     \
    "             'labels': {'app': 'web'}},"                                                      \
    "'spec': {'volumes': [{'name': 'data', 'persistentVolumeClaim': {'claimName': 'claim'}}],"     \
    "         'containers': [{'resources': {'requests': {'cpu': '1500m'}}}],"                      \
    "         'hostNetwork': true, 'hostUsers': false, 'priority': -5,"                            \
    "         'topologySpreadConstraints': [{'labelSelector': {'matchExpressions':"                \
    "             [{'key': 'app', 'operator': 'In', 'values': ['a', 'b']}]}}]},"                   \
    "'status': {'phase': 'Pending'}"

static Bytes sample_list(void) {
    return envelope("PodList", JOIN(member(1, text(2, "7")), member(2, sample_pod())));
}

static Bytes sample_event(void) {
    return framed("MODIFIED", envelope("Pod", sample_pod()));
}

static char *exact_copy(Bytes bytes) {
    return memcpy(memory_zeroed(MAX(bytes.length, 1)), bytes.start, bytes.length);
}

static const Field *pod_fields(void *context, const json_t *object, const json_t *list) {
    return KIND_POD.fields;
}

static bool collect(void *objects, json_t *object, const json_t *list, Error *unused) {
    return json_array_append(objects, object) == 0;
}

/* The pods, or NULL. */
static json_t *decoded(Bytes bytes) {
    const ObjectSink sink = {keep(json_array()), collect, .fields_for = pod_fields};
    char *copy = exact_copy(bytes);
    error = (Error){0};
    bool ok = decode_bytes(copy, bytes.length, &sink, &error);
    free(copy);
    return ok ? sink.context : NULL;
}

static bool take(Bytes *stream, Event *event) {
    char *copy = exact_copy(*stream);
    Bytes rest = {copy, stream->length};
    error = (Error){0};
    bool ok = events_take(&rest, KIND_POD.fields, event, &error);
    *stream = (Bytes){stream->start + (rest.start - copy), rest.length};
    free(copy);
    if (event->object)
        keep(event->object);
    return ok;
}

static json_t *assert_takes(Bytes *stream, EventType type) {
    Event event;
    assert_true(take(stream, &event));
    assert_int_equal(event.type, type);
    return event.object;
}

static void assert_event_refused(Bytes stream, const char *cause) {
    Event event;
    assert_false(take(&stream, &event));
    assert_contains(error.message, cause);
}

static void assert_tagged(const Field *table, const char *path) {
    for (const Field *field = table; field && field->name; field++) {
        const char *name = arena_format(test_arena, "%s.%s", path, field->name);
        if (!strchr(path, '.') &&
            (text_equal(field->name, "apiVersion") || text_equal(field->name, "kind")))
            continue;
        if (!field->tag || field->type == FIELD_ANY)
            fail_msg("%s cannot be read from protobuf", name);
        for (const Field *other = table; other < field; other++)
            if (other->within == field->within ? other->tag == field->tag
                : other->within                ? !field->within && other->within == field->tag
                                               : other->tag == field->within)
                fail_msg("%s has the number of %s", name, other->name);
        assert_tagged(field->members, name);
    }
}

static void every_field_of_a_tagged_kind_has_a_number_of_its_own(void **state) {
    const Kind *kinds[] = {&KIND_POD,         &KIND_DAEMONSET,     &KIND_NODE,
                           &KIND_CONFIG_MAP,  &KIND_NAMESPACE,     &KIND_BUDGET,
                           &KIND_REPLICA_SET, &KIND_STATEFUL_SET,  &KIND_REPLICATION_CONTROLLER,
                           &KIND_JOB,         &KIND_CLAIM,         &KIND_VOLUME,
                           &KIND_CSI_NODE,    &KIND_STORAGE_CLASS, &KIND_CSI_DRIVER,
                           &KIND_CSI_CAPACITY};
    assert_true(KIND_POD.has_tags);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i]->has_tags)
            assert_tagged(kinds[i]->fields, kinds[i]->name);
}

static void a_list_gives_the_fields_that_the_table_names(void **state) {
    assert_json(decoded(sample_list()), "[{" SAMPLE_POD "}]");
}

static void every_truncated_reply_is_an_error(void **state) {
    const Bytes list = sample_list();
    for (size_t length = sizeof "k8s"; length < list.length; length++) {
        assert_null(decoded((Bytes){list.start, length}));
        assert_contains(error.message, "not valid protobuf");
    }
}

static void a_message_that_ends_within_a_member_is_an_error(void **state) {
    const Bytes cut = JOIN(text(1, "cpu"), {text(2, "four").start, 3});
    const Bytes cut_number = {number(1, 86400).start, 2};
    const Bytes pods[] = {
        member(1, cut),
        member(2, cut_number),
        member(2, member(2, cut)),
        member(2, member(1, member(2, cut))),
        member(1, member(8, cut_number)),
        member(1, member(11, cut)),
    };
    for (size_t i = 0; i < COUNT_OF(pods); i++)
        if (decoded(envelope("Pod", pods[i])))
            fail_msg("pod %zu was accepted", i);
}

/* With no checksum, a changed byte may well give another valid pod. */
static void assert_read_or_refused(json_t *pod) {
    Observation observation;
    if (!pod || !ingest_read(&KIND_POD, pod, test_arena, &observation, &error))
        assert_true(*error.message);
    else
        ingest_release(&observation);
}

static void each_corruption(Bytes (*make_sample)(void), void (*check)(Bytes corrupt)) {
    const Bytes sample = make_sample();
    char *bytes = exact_copy(sample);
    for (size_t at = 0; at < sample.length; at++) {
        /* The last of the steps brings the byte back. */
        for (int step = 0; step < 256; step++) {
            bytes[at] = (char)(bytes[at] + 1);
            check((Bytes){bytes, sample.length});
        }
        support_release(NULL);
    }
    free(bytes);
}

static void check_list(Bytes corrupt) {
    json_t *pods = decoded(corrupt), *pod;
    size_t i;
    assert_true(pods || *error.message);
    json_array_foreach (pods, i, pod)
        assert_read_or_refused(pod);
}

static void check_event(Bytes corrupt) {
    Event event;
    if (!take(&corrupt, &event) || event.type != EVENT_INCOMPLETE)
        assert_read_or_refused(event.object);
}

static void every_corrupt_byte_gives_a_pod_or_an_error(void **state) {
    each_corruption(sample_list, check_list);
    each_corruption(sample_event, check_event);
}

static void protobuf_events_come_one_at_a_time(void **state) {
    Bytes stream =
        JOIN(sample_event(), framed("DELETED", envelope("Pod", sample_pod())),
             framed("BOOKMARK", envelope("Pod", member(1, text(6, "9")))),
             framed("ERROR", envelope("Status", JOIN(text(3, "too old"), number(6, HTTP_GONE)))));
    assert_json(assert_takes(&stream, EVENT_CHANGE),
                "{'apiVersion': 'v1', 'kind': 'Pod', " SAMPLE_POD "}");
    assert_takes(&stream, EVENT_DELETION);
    assert_int_equal(kube_version_of(assert_takes(&stream, EVENT_BOOKMARK)), 9);
    assert_int_equal(json_integer_at(assert_takes(&stream, EVENT_ERROR), "code"), HTTP_GONE);
    assert_int_equal(stream.length, 0);
}

static void json_events_come_one_at_a_time(void **state) {
    Bytes stream =
        raw(with_quotes("{'type': 'ADDED', 'object': {" SAMPLE_POD "}}\n"
                        "{'object': {'metadata': {'name': 'a\\nb'}}, 'type': 'DELETED'}\n"
                        "{'type': 'BOOKMARK', 'object': {'metadata': {'resourceVersion': '9'}}}\n"
                        "{'type': 'ERROR', 'object': {'kind': 'Status', 'code': 410}}\n"));
    assert_json(assert_takes(&stream, EVENT_CHANGE), "{" SAMPLE_POD "}");
    assert_takes(&stream, EVENT_DELETION);
    assert_int_equal(kube_version_of(assert_takes(&stream, EVENT_BOOKMARK)), 9);
    assert_int_equal(json_integer_at(assert_takes(&stream, EVENT_ERROR), "code"), HTTP_GONE);
    assert_int_equal(stream.length, 0);
}

static void part_of_an_event_is_left_for_later(void **state) {
    const Bytes events[] = {sample_event(), raw(with_quotes("{'type': 'ADDED', 'object': {}}\n"))};
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        for (size_t length = 0; length < events[i].length; length++) {
            Bytes stream = {events[i].start, length};
            assert_null(assert_takes(&stream, EVENT_INCOMPLETE));
            assert_int_equal(stream.length, length);
        }
    }
}

static void an_oversize_event_is_refused_before_it_has_all_come(void **state) {
    assert_event_refused((Bytes){"\x01\x00\x00\x01", 4}, "larger than");
    assert_event_refused(raw("\xff\xff\xff\xff"), "larger than");
    assert_event_refused(raw(repeat("{", DECODE_MAX_OBJECT_MIB << 20)), "larger than");
}

static void an_invalid_event_is_refused(void **state) {
    assert_event_refused(framed("RENAMED", envelope("Pod", sample_pod())), "no known type");
    assert_event_refused(raw(with_quotes("{'object': {}}\n")), "no known type");
    assert_event_refused((Bytes){"\0\0\0\0", 4}, "empty");
    assert_event_refused(raw(with_quotes("{'type': 'ADDED', 'obj\n")), "line");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_of_a_tagged_kind_has_a_number_of_its_own),
        cmocka_unit_test(a_list_gives_the_fields_that_the_table_names),
        cmocka_unit_test(every_truncated_reply_is_an_error),
        cmocka_unit_test(a_message_that_ends_within_a_member_is_an_error),
        cmocka_unit_test(every_corrupt_byte_gives_a_pod_or_an_error),
        cmocka_unit_test(protobuf_events_come_one_at_a_time),
        cmocka_unit_test(json_events_come_one_at_a_time),
        cmocka_unit_test(part_of_an_event_is_left_for_later),
        cmocka_unit_test(an_oversize_event_is_refused_before_it_has_all_come),
        cmocka_unit_test(an_invalid_event_is_refused),
    };
    return cmocka_run_group_tests_name("protobuf", tests, NULL, support_release);
}
