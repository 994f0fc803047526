#include "observe/peer_events.h"

#include <string.h>

#include "base/text.h"
#include "http/excerpt.h"
#include "kube/list.h"
#include "model/roles.h"
#include "observe/ingest.h"
#include "sql.h"

#define PEER_COMPONENT "cluster-autoscaler"

static const Field EVENT_FIELDS[] = {
    OBJECT_FIELDS({0}),
    {"involvedObject", FIELD_OBJECT, MEMBERS({"kind", FIELD_TEXT}, {"name", FIELD_TEXT})},
    {"source", FIELD_OBJECT, MEMBERS({"component", FIELD_TEXT})},
    {"reason", FIELD_TEXT},
    {"message", FIELD_TEXT},
    {"lastTimestamp", FIELD_TIME},
    {0},
};

/* Without the quotes or the comma that it may have. Empty if there is none. */
static const char *word_after(Arena *scratch, const char *message, const char *lead) {
    const char *word = strstr(message, lead);
    if (!word)
        return "";
    word += strlen(lead);
    word += *word == '"';
    return arena_copy_part(scratch, word, strcspn(word, " \","));
}

/* "Scale-up: setting group G size to 3 instead of 1 (max: 9)", or "... G size set to 3 ...". */
static void read_scale_up(Arena *scratch, const char *message, json_t *out) {
    int64_t before, after;
    if (!text_to_integer(word_after(scratch, message, " instead of "), &before) ||
        !text_to_integer(word_after(scratch, message, " to "), &after))
        return;
    json_put_text(out, "node_group", word_after(scratch, message, " group "));
    json_put_integer(out, "target_before", before);
    json_put_integer(out, "target_after", after);
    json_put_flag(out, "is_done", strstr(message, " size set to "));
}

static void read_event(const Reading *reading) {
    const json_t *event = reading->object;
    Arena *scratch = reading->scratch;
    Observation *out = reading->out;
    const char *reason = json_text_at(event, "reason"),
               *message = text_or(json_text_at(event, "message"), ""),
               *subject = json_text_at(event, "involvedObject", "kind");
    if (!text_equal(json_text_at(event, "source", "component"), PEER_COMPONENT))
        return;
    if (text_equal(subject, "Pod") && text_equal(reason, "NotTriggerScaleUp")) {
        /* It is repeated for as long as the pod waits, so its time is left out. */
        json_put(out->spec, "pod", json_at(event, "involvedObject", "name"));
        json_put_text(out->spec, "refusal", excerpt_of_scheduler(scratch, message));
    } else if (text_equal(subject, "ConfigMap")) {
        if (text_equal(reason, "ScaledUpGroup"))
            read_scale_up(scratch, message, out->spec);
        else if (text_equal(reason, "ScaleDown") || text_equal(reason, "ScaleDownEmpty"))
            json_put_text(out->spec, "removed_node", word_after(scratch, message, " node "));
        else if (text_equal(reason, "ScaleUpTimedOut"))
            json_put_text(out->spec, "timed_out_group", word_after(scratch, message, " group "));
        json_put(out->status, "at", json_at(event, "lastTimestamp"));
    }
    if (json_object_size(out->spec))
        out->role = ROLE_PEER_EVENT;
}

const Kind KIND_PEER_EVENT = {"", "Event", true, EVENT_FIELDS, read_event};

static bool on_listed(void *staging, json_t *event, Error *error) {
    return ingest_change(staging, &KIND_PEER_EVENT, event, false, error);
}

/* Nothing to reset: an Event that is listed again replaces itself. */
static void on_restart(void *staging) {
}

static bool list_events(KubeClient *client, Staging *staging, const char *namespace,
                        const char *selector) {
    const KubeFeed feed = {client,       {"v1", "events", namespace}, selector,
                           EVENT_FIELDS, .context = staging,          on_listed,
                           on_restart};
    Error ignored;
    return kube_list(&feed, &ignored);
}

void peer_events_observe(KubeClient *client, Staging *staging, const char *namespace) {
    Arena scratch = {0};
    json_t *pods = db_rows(staging->db, SQL_PODS_THAT_THE_PEER_IGNORES), *pod;
    bool is_read =
        (json_array_size(pods) || db_integer(staging->db, SQL_A_GROUP_MAY_HAVE_CHANGED)) &&
        list_events(client, staging, namespace,
                    "source=" PEER_COMPONENT ",involvedObject.kind=ConfigMap");
    for (size_t i = 0; is_read && (pod = json_array_get(pods, i)); i++)
        list_events(client, staging, json_text_at(pod, "namespace"),
                    arena_format(&scratch, "reason=NotTriggerScaleUp,involvedObject.name=%s",
                                 json_text_at(pod, "name")));
    if (!is_read)
        staging_keep(staging, (KindScope){KIND_PEER_EVENT.api_group, KIND_PEER_EVENT.name});
    json_decref(pods);
    arena_free(&scratch);
}
