#include "lease/claim.h"

#include "base/clock.h"
#include "base/text.h"

enum {
    ATTEMPTS = 4
};

bool lease_claim_held_by_other(const LeaseClaim *claim, const json_t *lease, int64_t expires_at,
                               Error *error) {
    const char *holder = lease_holder(lease),
               *location = lease_annotation(lease, LOCATION_ANNOTATION);
    if (!holder)
        return error_busy(error, "the Lease %s/%s has been deleted or released", claim->namespace,
                          claim->name);
    Arena scratch = {0};
    bool is_plimsoll = location && text_starts_with(holder, IDENTITY_PREFIX);
    error_set(error, ERROR_BUSY,
              "the Lease %s/%s is held by %.200s%s, until %s unless it is renewed",
              claim->namespace, claim->name, holder,
              is_plimsoll ? arena_format(&scratch, " with the database %.400s", location) : "",
              clock_format_time(&scratch, expires_at));
    arena_free(&scratch);
    return false;
}

static bool has_claim(const json_t *lease, const LeaseClaim *claim) {
    return text_equal(lease_holder(lease), claim->identity) &&
           text_equal(lease_annotation(lease, CLAIM_ANNOTATION), claim->claim);
}

bool lease_claim_should_retry(KubeClient *client, int attempts) {
    long status = kube_last_status(client);
    if (status == HTTP_CONFLICT)
        return attempts < ATTEMPTS;
    return (!status || http_status_is_transient(status)) && kube_wait_to_retry(client, attempts);
}

/* Gives a Lease that has our claim to `holder`, unless it was renewed within `fresh_seconds`.
 * Those count from the reply, since the process may have been frozen while it waited. */
static bool set_holder(const LeaseClaim *claim, KubeClient *client, const char *holder,
                       int64_t fresh_seconds, Error *error) {
    for (int attempts = 1;; attempts++) {
        json_t *lease;
        if (!lease_fetch(client, claim->namespace, claim->name, &lease, error))
            return false;
        const int64_t now = clock_now(kube_clock(client));
        bool is_ours = has_claim(lease, claim) ||
                       lease_claim_held_by_other(claim, lease, now + lease_seconds(lease), error);
        /* A renewal in the future is from before the clock went back, and may be old. */
        bool is_done = is_ours && lease_renewed_at(lease) > now - fresh_seconds &&
                       lease_renewed_at(lease) <= now;
        if (is_ours && !is_done) {
            lease_grant(lease, holder, now, *holder ? claim->seconds : 1);
            is_done = lease_store(client, lease, error);
        }
        json_decref(lease);
        if (is_done || !is_ours || !lease_claim_should_retry(client, attempts))
            return is_done;
    }
}

bool lease_claim_renew(const LeaseClaim *claim, KubeClient *client, int64_t fresh_seconds,
                       Error *error) {
    return set_holder(claim, client, claim->identity, fresh_seconds, error);
}

bool lease_claim_release(const LeaseClaim *claim, KubeClient *client, Error *error) {
    return set_holder(claim, client, "", 0, error);
}
