#include "pass/contact.h"

#include "base/clock.h"
#include "kube/kubeconfig.h"
#include "observe/workload.h"
#include "pass/guards.h"

enum {
    REQUEST_SECONDS = 10
};

bool contact_open(Contact *contact, const Store *store, const char *kubeconfig, const char *context,
                  Error *error) {
    *contact = (Contact){0};
    ClusterAccess *access = ARENA_NEW(&contact->arena, ClusterAccess);
    RunHistory history;
    if (!runs_read_history(store->db, &contact->arena, &history, error) ||
        !kubeconfig_load(kubeconfig, context, &contact->arena, access, error))
        return false;
    KubeClient *client = kube_open(access, (HttpLimits){REQUEST_SECONDS}, false, error);
    int64_t asked_at = clock_now();
    const char *uid = client ? workload_identify(client, &contact->arena, error) : NULL;
    contact->is_other_cluster = uid && !guard_source(store, &history, false, uid, error);
    if (!uid || contact->is_other_cluster) {
        kube_close(client);
        return false;
    }
    contact->client = client;
    contact->skew = skew_of(kube_last_response(client), asked_at);
    return true;
}

void contact_close(Contact *contact) {
    kube_close(contact->client);
    arena_free(&contact->arena);
    *contact = (Contact){0};
}
