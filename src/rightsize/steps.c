/* Steps 1 to 5: what a container's usage calls for. */
#include <inttypes.h>
#include <math.h>

#include "rightsize/draft.h"
#include "rightsize/histogram.h"

/* No decrease goes below these: a container runtime cannot start a process in much less. */
static const int64_t SMALLEST[RESOURCES] = {10, 16 << 20};

/* A smaller cut is within the noise. */
static const double LEAST_DECREASE = 0.05;

static Proposal held(Proposal proposal, const char *reason, const char *detail) {
    return (Proposal){proposal.step, proposal.field, proposal.value, reason, detail, true};
}

static const char *describe_usage(const Draft *draft, const Subject *subject, bool is_peak) {
    const Advice *advice = subject->advice;
    is_peak |= advice->samples < ENOUGH_SAMPLES;
    return arena_format(draft->arena, "p%g of %" PRId64 " samples is %s, and the margin is %g%%",
                        is_peak ? 100 : draft->policy->percentile, advice->samples,
                        draft_amount(draft, subject, is_peak ? advice->peak : advice->usage),
                        draft->policy->margin_percent);
}

/* The API server refuses a container that does not state what a quota counts. So a CPU limit must
 * stay, and a first request must not bring a pod under a quota that it was outside. */
static bool would_come_under_quota(const Draft *draft) {
    FOR_EACH (const Quota, quota, draft->rules->quotas)
        if (quota_spares_best_effort(quota) && quota_covers(quota, draft->pod))
            return draft->pod->is_best_effort;
    return false;
}

static bool quota_counts_cpu_limit(const Draft *draft) {
    FOR_EACH (const Quota, quota, draft->rules->quotas)
        if (quota->left[CPU].limit != UNSET && quota_covers(quota, draft->pod))
            return true;
    return false;
}

static void raise_request(Draft *draft, const Subject *subject) {
    int64_t wanted = policy_recommend(draft->policy, subject->advice->usage);
    if (wanted <= MAX(subject->amounts->request, 0))
        return;
    Proposal proposal = {STEP_RAISE_REQUEST, REQUEST, wanted, ADMISSION_BELOW_USAGE,
                         describe_usage(draft, subject, false)};
    if (would_come_under_quota(draft))
        proposal = held(proposal, ADMISSION_RESOURCE_QUOTA,
                        "a request would bring the pod under a NotBestEffort ResourceQuota");
    draft_propose(draft, subject, proposal);
}

static void raise_memory_limit(Draft *draft, const Subject *subject) {
    if (subject->resource != MEMORY || !draft->policy->mutates_limits ||
        subject->amounts->limit <= 0)
        return;
    int64_t request = subject->amounts->request;
    Proposal proposal = {STEP_RAISE_MEMORY_LIMIT, LIMIT, MIN(2 * request, LARGEST_AMOUNT),
                         ADMISSION_MEMORY_HEADROOM, "the limit should be twice the request"};
    if (draft->pod->is_guaranteed)
        proposal = (Proposal){STEP_RAISE_MEMORY_LIMIT, LIMIT, request, ADMISSION_GUARANTEED,
                              "the limit of a Guaranteed pod follows its request"};
    if (proposal.value > subject->amounts->limit)
        draft_propose(draft, subject, proposal);
}

static int64_t level_of(const Draft *draft, const Subject *subject) {
    return MIN(subject->advice->level, draft->policy->max_level);
}

static void escalate(Draft *draft, const Subject *subject) {
    int64_t level = level_of(draft, subject);
    double factor = pow(draft->policy->escalation_factor, (double)level);
    bool is_cpu = subject->resource == CPU;
    for (AmountField field = REQUEST; level && field <= LIMIT; field++) {
        int64_t value = *amounts_field(subject->amounts, field);
        if (value > 0)
            draft_propose(
                draft, subject,
                (Proposal){STEP_ESCALATE, field,
                           (int64_t)MIN((double)value * factor, (double)LARGEST_AMOUNT),
                           is_cpu ? ADMISSION_THROTTLED : ADMISSION_OOM_KILLED,
                           arena_format(draft->arena,
                                        "level %" PRId64 " after %s multiplies it by %g", level,
                                        is_cpu ? "throttling" : "OOM kills", factor)});
    }
}

static bool is_worth_cutting(int64_t value, int64_t wanted) {
    return value > 0 && (double)(value - wanted) >= LEAST_DECREASE * (double)value;
}

static const char *describe_floor(const Draft *draft, const Subject *subject) {
    return arena_format(draft->arena, "the last week's peak is %s, and the margin is %g%%",
                        draft_amount(draft, subject, subject->advice->recent_peak),
                        draft->policy->margin_percent);
}

static void decrease(Draft *draft, const Subject *subject, AmountField field, Decrease rule) {
    const SizingPolicy *policy = draft->policy;
    const Advice *advice = subject->advice;
    const int64_t value = *amounts_field(subject->amounts, field);
    const int64_t basis = policy->decreases_to_peak ? advice->peak : advice->usage;
    const int64_t usual = MAX(policy_recommend(policy, basis), SMALLEST[subject->resource]);
    const int64_t wanted = MAX(usual, advice_floor(advice, subject->resource, policy));
    if (!is_worth_cutting(value, usual))
        return;
    const char *detail = wanted > usual ? describe_floor(draft, subject)
                                        : describe_usage(draft, subject, policy->decreases_to_peak);
    if (!is_worth_cutting(value, wanted)) {
        draft_propose(draft, subject,
                      (Proposal){STEP_DECREASE, field, usual, ADMISSION_RECENT_PEAK, detail, true});
        return;
    }

    int64_t least = value - (int64_t)((double)value * rule.max_reduction);
    Proposal proposal = {
        STEP_DECREASE,         field,  MAX(wanted, least),
        ADMISSION_ABOVE_USAGE, detail, policy->of[subject->resource].only_records_decreases};
    if (least > wanted)
        proposal.detail = arena_format(draft->arena, "%s; it may fall by %g%% at most",
                                       proposal.detail, 100 * rule.max_reduction);
    if (level_of(draft, subject))
        proposal = held(proposal, ADMISSION_ESCALATED, "it was short of this resource of late");
    else if (advice->samples < ENOUGH_SAMPLES)
        proposal = held(proposal, ADMISSION_FEW_SAMPLES, proposal.detail);
    else if (field == REQUEST && draft->pod->is_guaranteed)
        proposal = held(proposal, ADMISSION_GUARANTEED,
                        "the request of a Guaranteed pod falls only with its limit");
    draft_propose(draft, subject, proposal);
}

static bool demands_limit(const Bounds *bounds) {
    return bounds->max || bounds->ratio_thousandths || bounds->has_default_limit;
}

/* It comes after the decrease, which would otherwise find no limit to judge. */
static void remove_cpu_limit(Draft *draft, const Subject *subject) {
    const NamespaceRules *rules = draft->rules;
    if (subject->resource != CPU || !draft->policy->mutates_limits ||
        draft->policy->of[CPU].limit.is_on)
        return;
    Proposal proposal = {STEP_REMOVE_CPU_LIMIT, LIMIT, UNSET, ADMISSION_CPU_LIMIT_REMOVED,
                         "without a limit it can use CPU that is idle"};
    if (draft->pod->is_guaranteed)
        proposal = held(proposal, ADMISSION_GUARANTEED, "a Guaranteed pod needs its limits");
    else if (demands_limit(&rules->container[CPU]) || demands_limit(&rules->pod[CPU]))
        proposal =
            held(proposal, ADMISSION_LIMIT_RANGE, "a LimitRange demands a CPU limit, or sets one");
    else if (quota_counts_cpu_limit(draft))
        proposal = held(proposal, ADMISSION_RESOURCE_QUOTA, "a ResourceQuota counts limits.cpu");
    draft_propose(draft, subject, proposal);
}

void steps_follow_usage(Draft *draft, const Subject *subject) {
    const ResourcePolicy *policy = &draft->policy->of[subject->resource];
    raise_request(draft, subject);
    raise_memory_limit(draft, subject);
    escalate(draft, subject);
    if (policy->limit.is_on || policy->only_records_decreases)
        decrease(draft, subject, LIMIT, policy->limit);
    if (policy->request.is_on)
        decrease(draft, subject, REQUEST, policy->request);
    remove_cpu_limit(draft, subject);
}
