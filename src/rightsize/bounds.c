/* Step 6: cuts back what the earlier steps did, until the pod is one that the API server takes and
 * some node holds. Only --cap-declared-requests goes against what the pod's author wrote. */
#include <inttypes.h>
#include <math.h>

#include "rightsize/draft.h"

/* A bound, and the words for it: "the cap is" 10. */
typedef struct {
    int64_t amount;
    const char *reason, *name;
} Bound;

static void set(Draft *draft, const Subject *subject, AmountField field, int64_t value,
                Bound bound) {
    if (value != *amounts_field(subject->amounts, field))
        draft_propose(draft, subject,
                      (Proposal){STEP_BOUND, field, value, bound.reason,
                                 arena_format(draft->arena, "%s %s", bound.name,
                                              draft_amount(draft, subject, bound.amount))});
}

static int64_t declared_value(const Subject *subject, AmountField field) {
    return field == REQUEST ? subject->declared.request : subject->declared.limit;
}

static void cut_raise(Draft *draft, const Subject *subject, AmountField field, Bound most) {
    int64_t allowed = MAX(most.amount, declared_value(subject, field));
    if (most.amount > 0 && *amounts_field(subject->amounts, field) > allowed)
        set(draft, subject, field, allowed, most);
}

static void cut_decrease(Draft *draft, const Subject *subject, AmountField field, Bound least) {
    int64_t value = *amounts_field(subject->amounts, field);
    int64_t allowed = MIN(least.amount, declared_value(subject, field));
    if (value != UNSET && value < allowed)
        set(draft, subject, field, allowed, least);
}

/* A pass rounds a maximum such as 2.7Gi up to a whole byte, and the API server does not. So a raise
 * stops a byte short of one that is not a round number. */
static int64_t reachable_max(const Bounds *range, Resource resource) {
    bool is_exact = resource == CPU || range->max % 1024 == 0 || range->max % 1000000 == 0;
    return range->max - !is_exact;
}

/* The kubelet's static CPU manager pins a container only if it has whole cores, and with its option
 * full-pcpus-only rejects one that splits a pair of threads. 0 for one that is not pinned. */
static int64_t pinned_unit(const Draft *draft, const Subject *subject) {
    const int64_t CORE = 1000, declared = subject->declared.request;
    if (subject->resource != CPU || !draft->pod->is_guaranteed || declared % CORE)
        return 0;
    return declared % (2 * CORE) ? CORE : 2 * CORE;
}

static void round_to_cores(Draft *draft, const Subject *subject, bool is_upwards) {
    const int64_t unit = pinned_unit(draft, subject);
    const int64_t value = MIN(subject->amounts->request, subject->amounts->limit);
    if (!unit || value % unit == 0)
        return;
    const int64_t whole = value - value % unit + (is_upwards ? unit : 0);
    for (AmountField field = REQUEST; field <= LIMIT; field++)
        set(draft, subject, field, whole,
            (Bound){subject->declared.request, ADMISSION_WHOLE_CORES,
                    "it may be pinned to whole cores, since it was written with"});
}

static void bound_container(Draft *draft, const Subject *subject) {
    const Bounds *range = &draft->rules->container[subject->resource];
    const Bound cap = {draft->policy->of[subject->resource].cap, ADMISSION_CAP, "the cap is"};
    round_to_cores(draft, subject, true);
    if (draft->policy->caps_declared_requests && cap.amount &&
        subject->amounts->request > cap.amount) {
        set(draft, subject, REQUEST, cap.amount, cap);
        if (subject->advice)
            cut_decrease(draft, subject, REQUEST,
                         (Bound){advice_floor(subject->advice, subject->resource, draft->policy),
                                 ADMISSION_RECENT_PEAK, "the last week's peak plus the margin is"});
    }
    for (AmountField field = REQUEST; field <= LIMIT; field++) {
        cut_raise(draft, subject, field, cap);
        cut_raise(draft, subject, field,
                  (Bound){reachable_max(range, subject->resource), ADMISSION_LIMIT_RANGE,
                          "a container's maximum is"});
        cut_decrease(draft, subject, field,
                     (Bound){range->min, ADMISSION_LIMIT_RANGE, "a container's minimum is"});
    }
    cut_raise(draft, subject, LIMIT,
              (Bound){draft->pod->within[subject->resource].limit, ADMISSION_POD_RESOURCES,
                      "the pod's own limit is"});
}

/* In floating point, as the API server has it, so that the two agree at the very edge. */
static bool exceeds_ratio(Amounts amounts, int64_t thousandths) {
    return thousandths &&
           (amounts.request <= 0 ||
            (double)amounts.limit / (double)amounts.request * 1000 > (double)thousandths);
}

/* First a raised limit gives way, and then a lowered request. */
static void keep_ratio(Draft *draft, const Subject *subject) {
    int64_t thousandths = draft->rules->container[subject->resource].ratio_thousandths;
    const Amounts *now = subject->amounts;
    if (now->request <= 0 || !exceeds_ratio(*now, thousandths))
        return;
    double ratio = (double)thousandths / 1000;
    Amounts edge = {now->request, (int64_t)((double)now->request * ratio)};
    edge.limit -= exceeds_ratio(edge, thousandths);
    cut_raise(draft, subject, LIMIT,
              (Bound){edge.limit, ADMISSION_LIMIT_RANGE, "maxLimitRequestRatio allows a limit of"});

    edge =
        (Amounts){(int64_t)MIN(ceil((double)now->limit / ratio), (double)now->limit), now->limit};
    edge.request += exceeds_ratio(edge, thousandths);
    cut_decrease(
        draft, subject, REQUEST,
        (Bound){edge.request, ADMISSION_LIMIT_RANGE, "maxLimitRequestRatio needs a request of"});
}

static void pair_request_with_limit(Draft *draft, const Subject *subject) {
    const Amounts *now = subject->amounts;
    if (now->limit != UNSET && now->request > now->limit)
        set(draft, subject, REQUEST, now->limit,
            (Bound){now->limit, ADMISSION_ABOVE_LIMIT, "the limit is"});
    if (draft->pod->is_guaranteed)
        set(draft, subject, LIMIT, now->request,
            (Bound){now->request, ADMISSION_GUARANTEED,
                    "the pod is Guaranteed, and the request is"});
    /* Towards what was written, which is within every bound. */
    round_to_cores(draft, subject, now->request < subject->declared.request);
    keep_ratio(draft, subject);
}

static void pair_all(Draft *draft, Resource resource) {
    FOR_EACH (const Subject, subject, draft->subjects[resource])
        pair_request_with_limit(draft, subject);
}

/* Each container's value, were it to get only this share of its raise. */
static void share_raises(const Draft *draft, Resource resource, AmountField field, double share,
                         int64_t *values) {
    FOR_EACH (const Subject, subject, draft->subjects[resource]) {
        int64_t value = *amounts_field(subject->amounts, field),
                declared = declared_value(subject, field);
        int64_t base = MAX(declared, 0), raise = (int64_t)((double)(value - base) * share);
        *values++ = value <= base ? value : raise ? base + raise : declared;
    }
}

/* Every raise gives up the same share. Init containers make the peak no plain sum, so that share is
 * found by bisection. */
static void fit_raises(Draft *draft, Resource resource, AmountField field, Bound most) {
    const int DOUBLE_BITS = 53;
    if (pod_sized_peak(draft->pod, resource, field) <= most.amount)
        return;
    int64_t *values = ARENA_ARRAY(draft->arena, int64_t, draft->pod->containers.count);
    double fits = 0, too_much = 1;
    for (int i = 0; i < DOUBLE_BITS; i++) {
        double share = (fits + too_much) / 2;
        share_raises(draft, resource, field, share, values);
        *(pod_peak(draft->pod, values) <= most.amount ? &fits : &too_much) = share;
    }
    share_raises(draft, resource, field, fits, values);
    FOR_EACH (const Subject, subject, draft->subjects[resource])
        set(draft, subject, field, *values++, most);
    pair_all(draft, resource);
}

static void bound_pod(Draft *draft, Resource resource) {
    const Amounts whole = draft->pod->within[resource];
    const Bound own = {whole.request != UNSET ? whole.request : whole.limit,
                       ADMISSION_POD_RESOURCES, "the pod as a whole has"};
    const Bound most = {reachable_max(&draft->rules->pod[resource], resource),
                        ADMISSION_LIMIT_RANGE, "a pod's maximum is"};
    if (own.amount != UNSET)
        fit_raises(draft, resource, REQUEST, own);
    for (AmountField field = REQUEST; most.amount && field <= LIMIT; field++)
        fit_raises(draft, resource, field, most);
}

/* What is left must hold a whole rollout. The pods that run are not taken to make room, so this is
 * safe however many of the new ones `used` counts already: with 6 CPUs left and 3 pods, each may
 * have 2, and if the first has been counted, the next may have 4 / 3. */
static void fit_quota(Draft *draft, const Quota *quota, Resource resource) {
    SizedPod *pod = draft->pod;
    Amounts left = quota->left[resource];
    for (AmountField field = REQUEST; field <= LIMIT; field++) {
        int64_t amount = *amounts_field(&left, field);
        if (amount == UNSET || *amounts_field(&pod->whole[resource], field) != UNSET)
            continue;
        if (pod->is_from_record) /* It may have gone by the time that its replacement comes. */
            amount += pod_found_peak(pod, resource, field) + pod->overhead[resource];
        fit_raises(draft, resource, field,
                   (Bound){MAX(amount / draft->most_pods - pod->overhead[resource], 0),
                           ADMISSION_RESOURCE_QUOTA,
                           arena_format(draft->arena,
                                        "the ResourceQuota %s leaves each of %" PRId64 " pods",
                                        quota->name, draft->most_pods)});
    }
}

static bool raises_a_request(const Draft *draft) {
    FOR_EACH_RESOURCE (resource)
        if (pod_sized_peak(draft->pod, resource, REQUEST) >
            pod_declared_peak(draft->pod, resource, REQUEST))
            return true;
    return false;
}

static void fit_some_node(Draft *draft) {
    const SizedPod *pod = draft->pod;
    if (!rooms_are_known(draft->rooms) || !raises_a_request(draft))
        return;
    const Room room = rooms_find(draft->rooms, draft->arena, pod, draft->replicas);
    FOR_EACH_RESOURCE (resource) {
        const int64_t declared = pod_declared_peak(pod, resource, REQUEST);
        if (pod->whole[resource].request != UNSET ||
            pod_sized_peak(pod, resource, REQUEST) <= declared)
            continue;
        fit_raises(draft, resource, REQUEST,
                   room.place
                       ? (Bound){MAX(room.amounts[resource] - pod->overhead[resource], 0),
                                 ADMISSION_NODE_SIZE,
                                 arena_format(draft->arena, "%s has room for", room.place)}
                       : (Bound){declared, ADMISSION_NODE_SIZE,
                                 "no node that it may use is known to have room for more than"});
    }
}

static bool breaks(const Bounds *range, Amounts amounts) {
    return (range->min && amounts.request < range->min) ||
           (range->min && amounts.limit > 0 && amounts.limit < range->min) ||
           (range->max && MAX(amounts.request, amounts.limit) > range->max) ||
           exceeds_ratio(amounts, range->ratio_thousandths);
}

static bool breaks_limit_range(const Draft *draft, Resource resource) {
    const SizedPod *pod = draft->pod;
    const Amounts whole = pod->whole[resource];
    const Amounts total = {
        whole.request != UNSET ? whole.request : pod_sized_peak(pod, resource, REQUEST),
        whole.limit != UNSET ? whole.limit : pod_sized_peak(pod, resource, LIMIT)};
    FOR_EACH (const Subject, subject, draft->subjects[resource])
        if (!amounts_equal(*subject->amounts, subject->declared) &&
            subject->declared.request != UNSET &&
            breaks(&draft->rules->container[resource], *subject->amounts))
            return true;
    return breaks(&draft->rules->pod[resource], total);
}

/* The last resort, for a pod's minimum or ratio, which no one container can be blamed for. */
static void restore_declared(Draft *draft, Resource resource) {
    FOR_EACH (const Subject, subject, draft->subjects[resource])
        for (AmountField field = REQUEST; field <= LIMIT; field++)
            draft_propose(draft, subject,
                          (Proposal){STEP_BOUND, field, declared_value(subject, field),
                                     ADMISSION_LIMIT_RANGE,
                                     "a LimitRange would refuse the resized pod"});
}

void bounds_enforce(Draft *draft) {
    FOR_EACH_RESOURCE (resource) {
        FOR_EACH (const Subject, subject, draft->subjects[resource])
            bound_container(draft, subject);
        pair_all(draft, resource);
        bound_pod(draft, resource);
        FOR_EACH (const Quota, quota, draft->rules->quotas)
            if (quota_covers(quota, draft->pod))
                fit_quota(draft, quota, resource);
    }
    fit_some_node(draft);
    FOR_EACH_RESOURCE (resource)
        if (breaks_limit_range(draft, resource))
            restore_declared(draft, resource);
}
