/* A Lease of coordination.k8s.io, as Kubernetes' leader election reads and writes it. */
#pragma once

#include "kube/client.h"

#define LEASE_API_VERSION "coordination.k8s.io/v1"

/* These borrow from the object, and take NULL. The holder is NULL if there is none. */
const char *lease_holder(const json_t *lease);
const char *lease_annotation(const json_t *lease, const char *key);
int64_t lease_renewed_at(const json_t *lease);
int64_t lease_seconds(const json_t *lease);

/* Changes with every renewal. It is never 0. */
int64_t lease_digest(const json_t *lease);

/* By its own times, and so only if its holder's clock is right. See lease/expiry.h. */
bool lease_looks_expired(const json_t *lease, int64_t now);

/* Sets `lease` to an owned object, which is a blank one if the server has none. */
bool lease_fetch(KubeClient *client, const char *namespace, const char *name, json_t **lease,
                 Error *error);

/* Makes the object say that `holder` has it from now on, for so long. "" is nobody. */
void lease_grant(json_t *lease, const char *holder, int64_t now, int64_t seconds);

/* Creates it, or replaces the version that was fetched. Whoever was quicker causes a 409. */
bool lease_store(KubeClient *client, const json_t *lease, Error *error);
