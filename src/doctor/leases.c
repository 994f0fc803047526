/* Other autoscalers, known by their Leases. One that holds ours shuts passes out. One that holds
 * any other is worse, since both would act. */
#include <string.h>

#include "base/clock.h"
#include "doctor/checkup.h"
#include "kube/lease.h"
#include "kube/list.h"
#include "kube/rbac.h"

#define CHECK "lease"

/* Cluster Autoscaler and Karpenter renew every 2 s. */
enum {
    RENEWAL_WAIT_MS = 3000
};

typedef struct {
    Checkup *checkup;
    json_t *rivals;
} Search;

static const Field LEASE_FIELDS[] = {OBJECT_FIELDS(LABEL_FIELDS), {"spec", FIELD_ANY}, {0}};

/* OpenShift's operator only deploys an autoscaler, and holds its Lease even when there is none. */
static bool is_an_autoscalers(const PassOptions *options, const char *name) {
    return text_equal(name, options->lease.name) || strstr(name, "karpenter") ||
           (strstr(name, "cluster-autoscaler") && !strstr(name, "operator"));
}

static bool on_lease(void *context, json_t *lease, Error *error) {
    const Search *search = context;
    Checkup *checkup = search->checkup;
    if (is_an_autoscalers(&checkup->options->pass,
                          text_or(json_text_at(lease, "metadata", "name"), "")) &&
        lease_holder(lease) && !election_recognizes(&checkup->store, lease))
        json_array_append_new(search->rivals, json_deep_copy(lease));
    return true;
}

static void on_restart(void *context) {
    json_array_clear(((Search *)context)->rivals);
}

/* One that looks expired may have a live holder whose clock is behind. Only a renewal shows that.
 */
static void drop_abandoned(Search *search) {
    bool has_waited = false;
    for (size_t i = json_array_size(search->rivals); i-- > 0;) {
        const json_t *lease = json_array_get(search->rivals, i);
        if (!lease_looks_expired(lease, clock_now()))
            continue;
        if (!has_waited)
            clock_sleep_ms(RENEWAL_WAIT_MS);
        has_waited = true;
        json_t *later;
        if (!lease_fetch(search->checkup->source.client,
                         json_text_at(lease, "metadata", "namespace"),
                         json_text_at(lease, "metadata", "name"), &later, &(Error){0}) ||
            !lease_holder(later) || lease_renewed_at(later) == lease_renewed_at(lease))
            json_array_remove(search->rivals, i);
        json_decref(later);
    }
}

static void tell_of_rival(Checkup *checkup, const json_t *lease) {
    const PassOptions *options = &checkup->options->pass;
    const char *namespace = text_or(json_text_at(lease, "metadata", "namespace"), ""),
               *name = json_text_at(lease, "metadata", "name");
    bool is_same =
        text_equal(namespace, options->namespace) && text_equal(name, options->lease.name);
    Remark remark = {CHECK, STATUS_PROBLEM, checkup_text(checkup, "%s/%s", namespace, name)};
    const char *outcome = "it and live passes would both act";
    if (options->is_dry) {
        remark.status = STATUS_OK;
        outcome = "a dry run does not disturb it";
    } else if (is_same && options->lease.is_on) {
        outcome = "live passes exit 75";
        remark.mend = "stop that autoscaler, or use --dry-run beside it; if it is Plimsoll, run "
                      "doctor with its --db";
    } else if (is_same) {
        remark.mend = "stop that autoscaler, or drop --leader-elect=false";
    } else {
        remark.mend = checkup_text(checkup,
                                   "stop that autoscaler, or share its Lease with --namespace=%s "
                                   "--leader-elect-resource-name=%s",
                                   namespace, name);
    }
    remark.detail = checkup_text(
        checkup, "held by %.200s, who dates its last renewal %s, and %s", lease_holder(lease),
        clock_format_time(&checkup->arena, lease_renewed_at(lease)), outcome);
    checkup_add(checkup, remark);
}

/* A refusal of this one has been told with the permissions. */
static bool look_at_own_lease(Search *search) {
    const Source *source = &search->checkup->source;
    json_t *lease;
    Error error;
    bool is_read = lease_fetch(source->client, source->options->namespace,
                               source->options->lease.name, &lease, &error) &&
                   on_lease(search, lease, &error);
    json_decref(lease);
    return is_read;
}

void check_leases(Checkup *checkup) {
    const PassOptions *options = &checkup->options->pass;
    Search search = {checkup, json_array()};
    const KubeFeed feed = {checkup->source.client,
                           {LEASE_API_VERSION, "leases"},
                           "metadata.namespace!=kube-node-lease",
                           LEASE_FIELDS,
                           .context = &search,
                           on_lease,
                           on_restart};
    Error error;
    bool is_listed = kube_list(&feed, &error);
    if (!is_listed)
        on_restart(&search);
    bool is_read = is_listed || look_at_own_lease(&search);
    drop_abandoned(&search);

    for (size_t i = 0; i < json_array_size(search.rivals); i++)
        tell_of_rival(checkup, json_array_get(search.rivals, i));
    if (is_read && !json_array_size(search.rivals))
        checkup_say(checkup, CHECK, STATUS_OK,
                    is_listed
                        ? NULL
                        : checkup_text(checkup, "%s/%s", options->namespace, options->lease.name),
                    is_listed ? "no other autoscaler holds one in any namespace"
                              : "no other autoscaler holds it");
    if (!is_listed)
        checkup_say(checkup, CHECK, STATUS_UNCHECKED, "other namespaces",
                    rbac_is_advised(error.message) ? "may not list Leases, which no pass needs to"
                                                   : error.message,
                    "run doctor once as an administrator, or see `kubectl get leases -A`");
    json_decref(search.rivals);
}
