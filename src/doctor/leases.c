/* Other autoscalers, known by their Leases. One that holds ours blocks live passes. One that holds
 * any other is worse, since both would act. */
#include <string.h>

#include "base/clock.h"
#include "doctor/checks.h"
#include "kube/lease.h"
#include "kube/list.h"
#include "kube/rbac.h"

#define CHECK "lease"

/* Cluster Autoscaler and Karpenter renew every 2 s. */
enum {
    RENEWAL_WAIT_MS = 3000
};

typedef struct {
    Doctor *doctor;
    json_t *others;
} Search;

static const Field LEASE_FIELDS[] = {OBJECT_FIELDS(LABEL_FIELDS), {"spec", FIELD_ANY}, {0}};

/* An operator only deploys an autoscaler, and holds its Lease even when there is none. */
static bool is_autoscaler_lease(const PassOptions *options, const char *name) {
    return text_equal(name, options->lease.name) || strstr(name, "karpenter") ||
           (strstr(name, "cluster-autoscaler") && !strstr(name, "operator"));
}

static bool on_lease(void *context, json_t *lease, Error *error) {
    const Search *search = context;
    Doctor *doctor = search->doctor;
    if (is_autoscaler_lease(&doctor->options->pass,
                            text_or(json_text_at(lease, "metadata", "name"), "")) &&
        lease_holder(lease) && !election_recognizes(&doctor->store, &SYSTEM_RANDOM, lease))
        json_array_append_new(search->others, json_deep_copy(lease));
    return true;
}

static void on_restart(void *context) {
    json_array_clear(((Search *)context)->others);
}

/* One that looks expired may have a live holder whose clock is behind. Only a renewal shows that.
 */
static void drop_abandoned(Search *search) {
    bool has_waited = false;
    for (size_t i = json_array_size(search->others); i-- > 0;) {
        const json_t *lease = json_array_get(search->others, i);
        if (!lease_looks_expired(lease, clock_now(&SYSTEM_CLOCK)))
            continue;
        if (!has_waited)
            clock_sleep_ms(&SYSTEM_CLOCK, RENEWAL_WAIT_MS);
        has_waited = true;
        json_t *later;
        if (!lease_fetch(search->doctor->source.cluster.client,
                         json_text_at(lease, "metadata", "namespace"),
                         json_text_at(lease, "metadata", "name"), &later, &(Error){0}) ||
            !lease_holder(later) || lease_renewed_at(later) == lease_renewed_at(lease))
            json_array_remove(search->others, i);
        json_decref(later);
    }
}

static void report_other_holder(Doctor *doctor, const json_t *lease) {
    const PassOptions *options = &doctor->options->pass;
    const char *namespace = text_or(json_text_at(lease, "metadata", "namespace"), ""),
               *name = json_text_at(lease, "metadata", "name");
    bool is_same =
        text_equal(namespace, options->namespace) && text_equal(name, options->lease.name);
    CheckResult result = {CHECK, CHECK_PROBLEM, doctor_text(doctor, "%s/%s", namespace, name)};
    const char *outcome = "it and live passes would both act";
    if (options->is_dry) {
        result.status = CHECK_OK;
        outcome = "a dry run does not disturb it";
    } else if (is_same && options->lease.is_on) {
        outcome = "live passes exit 75";
        result.fix = "stop that autoscaler, or use --dry-run beside it; if it is Plimsoll, run "
                     "doctor with its --db";
    } else if (is_same) {
        result.fix = "stop that autoscaler, or drop --leader-elect=false";
    } else {
        result.fix = doctor_text(doctor,
                                 "stop that autoscaler, or share its Lease with --namespace=%s "
                                 "--leader-elect-resource-name=%s",
                                 namespace, name);
    }
    result.detail = doctor_text(
        doctor, "held by %.200s, last renewed at %s by its own clock, and %s", lease_holder(lease),
        clock_format_time(&doctor->diagnosis.arena, lease_renewed_at(lease)), outcome);
    diagnosis_add(&doctor->diagnosis, result);
}

/* If this read is forbidden, the check of permissions has reported that. */
static bool look_at_own_lease(Search *search) {
    const Source *source = &search->doctor->source;
    json_t *lease;
    Error error;
    bool is_read = lease_fetch(source->cluster.client, source->options->namespace,
                               source->options->lease.name, &lease, &error) &&
                   on_lease(search, lease, &error);
    json_decref(lease);
    return is_read;
}

void check_leases(Doctor *doctor) {
    const PassOptions *options = &doctor->options->pass;
    Search search = {doctor, json_array()};
    const KubeFeed feed = {doctor->source.cluster.client,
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

    for (size_t i = 0; i < json_array_size(search.others); i++)
        report_other_holder(doctor, json_array_get(search.others, i));
    if (is_read && !json_array_size(search.others))
        doctor_report(doctor, CHECK, CHECK_OK,
                      is_listed
                          ? NULL
                          : doctor_text(doctor, "%s/%s", options->namespace, options->lease.name),
                      is_listed ? "no other autoscaler holds one in any namespace"
                                : "no other autoscaler holds it");
    if (!is_listed)
        doctor_report(doctor, CHECK, CHECK_UNCHECKED, "other namespaces",
                      rbac_is_advised(error.message) ? "may not list Leases, which no pass needs"
                                                     : error.message,
                      "run doctor once as an administrator, or see `kubectl get leases -A`");
    json_decref(search.others);
}
