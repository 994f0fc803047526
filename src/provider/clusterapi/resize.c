/* Changes a group's replicas once, whatever is lost or repeated on the way.
 *
 * One patch carries the replicas, the decision's ID and the resourceVersion that was just read.
 * Whenever its fate is in doubt the group is read again: our ID means done, an unchanged group
 * means that it is safe to try again, and anything else means that the plan is out of date. */
#include <inttypes.h>

#include "base/text.h"
#include "model/reasons.h"
#include "observe/ingest.h"
#include "provider/clusterapi/clusterapi.h"

enum {
    HTTP_NOT_FOUND = 404,
    HTTP_CONFLICT = 409,
    HTTP_GATEWAY_TIMEOUT = 504
};

typedef struct {
    ClusterApi *provider;
    const Order *order;
    Arena *arena;
    KubeTarget target;
    int64_t generation; /* at the first read; 0 before it */
    bool maybe_applied; /* a patch was sent, and not plainly turned down */
    Error error;
} Write;

static long last_status(const Write *write) {
    return kube_last_response(write->provider->discovery.client)->status;
}

static Outcome give_up(const Write *write, bool in_doubt) {
    return (Outcome){in_doubt ? OUTCOME_UNKNOWN : OUTCOME_FAILED, REASON_WRITE_FAILED,
                     arena_copy(write->arena, write->error.message)};
}

/* Returns how the group differs from the one that was planned for, or NULL. */
static const char *find_change(Write *write, const json_t *group, const Observation *now) {
    const Order *order = write->order;
    int64_t target = json_integer_at(now->status, "target_size");
    int64_t generation = json_integer_at(group, "metadata", "generation");
    if (!write->generation)
        write->generation = generation;
    if (!text_equal(now->uid, order->uid) || now->deleting_at)
        return "the group was deleted after it was read";
    if (target != order->target_before)
        return arena_format(write->arena, "another writer set replicas to %" PRId64, target);
    if (generation != write->generation ||
        !text_equal(json_canonical(write->arena, now->spec), order->spec))
        return "the group was edited after it was read";
    return NULL;
}

/* Returns true with the version to patch, or false with the outcome. */
static bool read_group(Write *write, const char **version, Outcome *outcome) {
    const Order *order = write->order;
    Kind kind;
    kinds_find(write->provider, order->api_group, order->kind, &kind);
    json_t *group = kube_get(write->provider->discovery.client, write->target, &write->error);
    Observation now = {0};
    const char *change = NULL;
    *version = NULL;

    if (!group && last_status(write) == HTTP_NOT_FOUND)
        change = "the group was deleted after it was read";
    else if (!group || !ingest_read(&kind, group, write->arena, &now, &write->error))
        *outcome = give_up(write, write->maybe_applied);
    else if (text_equal(json_text_at(now.status, "last_decision"), order->decision_uid))
        *outcome = (Outcome){OUTCOME_DONE, REASON_FOUND_APPLIED,
                             "the reply was lost, but the group bears the decision's ID"};
    else if (write->maybe_applied &&
             json_integer_at(now.status, "target_size") == order->target_after)
        *outcome = (Outcome){OUTCOME_DONE, REASON_FOUND_APPLIED,
                             "the reply was lost, but the group has the size that was asked for"};
    else if (!(change = find_change(write, group, &now)))
        *version = arena_copy(write->arena,
                              text_or(json_text_at(group, "metadata", "resourceVersion"), ""));
    if (change)
        *outcome = (Outcome){OUTCOME_ABANDONED, REASON_GROUP_CHANGED, change};
    ingest_release(&now);
    json_decref(group);
    return *version != NULL;
}

static bool patch_group(Write *write, const char *version) {
    json_t *patch = json_pack("{s{ss s{ss}} s{sI}}", "metadata", "resourceVersion", version,
                              "annotations", DECISION_ANNOTATION, write->order->decision_uid,
                              "spec", "replicas", (json_int_t)write->order->target_after);
    bool ok = kube_patch(write->provider->discovery.client, write->target, patch, &write->error);
    json_decref(patch);
    return ok;
}

Outcome resize_group(Provider *base, const Order *order, Arena *arena) {
    ClusterApi *provider = (ClusterApi *)base;
    Write write = {provider, order, arena, {.namespace = order->namespace, .name = order->name}};
    if (!discovery_find(&provider->discovery, order->api_group,
                        scopes_version(provider, order->api_group), order->kind, &write.target,
                        &write.error))
        return give_up(&write, false);

    Outcome outcome = {0};
    const char *version;
    bool may_retry = true, may_still_land = false;
    for (int attempts = 1; read_group(&write, &version, &outcome); attempts++) {
        if (!may_retry)
            return give_up(&write, may_still_land);
        if (patch_group(&write, version))
            return (Outcome){OUTCOME_DONE, REASON_ACCEPTED,
                             arena_format(arena, "replicas went from %" PRId64 " to %" PRId64,
                                          order->target_before, order->target_after)};
        long status = last_status(&write);
        write.maybe_applied |= !status || status >= 500;
        may_still_land |= !status || status == HTTP_GATEWAY_TIMEOUT;
        may_retry = (!status || status == HTTP_CONFLICT || http_status_is_transient(status)) &&
                    http_wait_to_retry(attempts, kube_last_response(provider->discovery.client));
    }
    return outcome;
}
