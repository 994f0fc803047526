#include "kube/lease.h"

#include <string.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/text.h"

const char *lease_holder(const json_t *lease) {
    return text_or(json_text_at(lease, "spec", "holderIdentity"), NULL);
}

const char *lease_annotation(const json_t *lease, const char *key) {
    return json_text_at(lease, "metadata", "annotations", key);
}

int64_t lease_renewed_at(const json_t *lease) {
    const char *text = text_or(json_text_at(lease, "spec", "renewTime"),
                               json_text_at(lease, "spec", "acquireTime"));
    int64_t time;
    return text && clock_parse_time(text, &time) ? time : 0;
}

int64_t lease_seconds(const json_t *lease) {
    return MAX(0, (int32_t)json_integer_at(lease, "spec", "leaseDurationSeconds"));
}

int64_t lease_digest(const json_t *lease) {
    Arena scratch = {0};
    const json_t *spec = json_at(lease, "spec");
    const Digest digest = digest_of(arena_format(
        &scratch, "%s %s", text_or(json_text_at(lease, "metadata", "resourceVersion"), ""),
        spec ? json_canonical(&scratch, spec) : ""));
    arena_free(&scratch);
    return digest_short(digest) | 1;
}

/* Not in its last second, since the fraction of the renewal's second was dropped. */
bool lease_looks_expired(const json_t *lease, int64_t now) {
    return now > lease_renewed_at(lease) + lease_seconds(lease);
}

bool lease_fetch(KubeClient *client, const char *namespace, const char *name, json_t **lease,
                 Error *error) {
    *lease = kube_get(client, (KubeTarget){LEASE_API_VERSION, "leases", namespace, name}, error);
    if (!*lease && kube_last_status(client) == HTTP_NOT_FOUND)
        *lease = json_pack("{ss ss s{so so}}", "apiVersion", LEASE_API_VERSION, "kind", "Lease",
                           "metadata", "namespace", json_text(namespace), "name", json_text(name));
    return *lease != NULL;
}

/* The server takes these times only with six decimals. */
static const char *format_micro_time(Arena *arena, int64_t time) {
    const char *whole = clock_format_time(arena, time);
    return arena_format(arena, "%.*s.000000Z", (int)strlen(whole) - 1, whole);
}

void lease_grant(json_t *lease, const char *holder, int64_t now, int64_t seconds) {
    Arena scratch = {0};
    const char *time = format_micro_time(&scratch, now);
    const json_t *old = json_at(lease, "spec");
    bool changes_hands = !text_equal(lease_holder(lease), holder);
    json_int_t transitions = (int32_t)json_integer_at(old, "leaseTransitions") +
                             (json_int_t)(old && *holder && changes_hands);
    json_object_set_new(
        lease, "spec",
        json_pack("{ss sI ss ss sI}", "holderIdentity", holder, "leaseDurationSeconds",
                  (json_int_t)MIN(seconds, INT32_MAX), "acquireTime",
                  changes_hands ? time : text_or(json_text_at(old, "acquireTime"), time),
                  "renewTime", time, "leaseTransitions", transitions));
    arena_free(&scratch);
}

bool lease_store(KubeClient *client, const json_t *lease, Error *error) {
    Arena scratch = {0};
    bool exists = json_at(lease, "metadata", "resourceVersion");
    const KubeTarget target = {LEASE_API_VERSION, "leases",
                               json_text_at(lease, "metadata", "namespace"),
                               exists ? json_text_at(lease, "metadata", "name") : NULL};
    const KubeCall call = {exists ? "PUT" : "POST",
                           kube_path(&scratch, target),
                           kube_action(&scratch, exists ? "update" : "create", target),
                           "application/json",
                           json_canonical(&scratch, lease),
                           .is_ungated = true};
    bool ok = kube_call(client, &call, error);
    arena_free(&scratch);
    return ok;
}
