/* A Lease that has been taken, and how it is kept or given up. This needs no database, so any
 * thread with a client of its own may do it. */
#pragma once

#include "kube/lease.h"

#define IDENTITY_PREFIX "plimsoll-"
#define CLAIM_ANNOTATION "plimsoll.io/claim"
#define LOCATION_ANNOTATION "plimsoll.io/database"

typedef struct {
    const char *namespace, *name;
    char identity[128], claim[64];
    int64_t seconds;
} LeaseClaim;

/* Both fail with ERROR_BUSY if the Lease no longer has the claim. The first only checks that, if
 * the Lease was renewed in the last `fresh_seconds`. */
bool lease_claim_renew(const LeaseClaim *claim, KubeClient *client, int64_t fresh_seconds,
                       Error *error);
bool lease_claim_release(const LeaseClaim *claim, KubeClient *client, Error *error);

/* Sets an ERROR_BUSY that says who has the Lease, and until when. Returns false. */
bool lease_claim_held_by_other(const LeaseClaim *claim, const json_t *lease, int64_t expires_at,
                               Error *error);

/* After a failed write: true for a conflict or a lost reply, where the Lease should be read again.
 */
bool lease_claim_should_retry(KubeClient *client, int attempts);
