/* A Lease that has been taken, and how it is kept or given up. This needs no database, so any
 * thread with a client of its own may do it. */
#pragma once

#include "kube/lease.h"

#define IDENTITY_PREFIX "plimsoll-"
#define CLAIM_ANNOTATION "plimsoll.io/claim"
#define PLACE_ANNOTATION "plimsoll.io/database"

typedef struct {
    const char *namespace, *name;
    char identity[128], claim[64];
    int64_t seconds;
} LeaseClaim;

/* Both fail with ERROR_BUSY if the Lease no longer bears the claim. The first only checks that, if
 * the Lease was renewed in the last `fresh_seconds`. */
bool lease_claim_renew(const LeaseClaim *claim, KubeClient *client, int64_t fresh_seconds,
                       Error *error);
bool lease_claim_release(const LeaseClaim *claim, KubeClient *client, Error *error);

/* Sets an ERROR_BUSY that says who has the Lease, and for how long yet. Returns false. */
bool lease_claim_name_holder(const LeaseClaim *claim, const json_t *lease, int64_t seconds_left,
                             Error *error);

/* After a write that failed. If it met a conflict or lost its reply, the Lease will tell more. */
bool lease_claim_is_worth_another_look(KubeClient *client, int attempts);
