#include "plan/scale_up/priority.h"

#include <math.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Counted in steps, not seconds, so that a runaway pattern fails the same way every time. */
enum {
    MATCH_LIMIT = 100000
};

/* Returns 0, or PCRE2's code for what went wrong. */
static int apply_rule(const Cluster *cluster, const PriorityRule *rule, double *priorities) {
    int problem;
    PCRE2_SIZE offset;
    pcre2_code *pattern = pcre2_compile((PCRE2_SPTR)rule->pattern, PCRE2_ZERO_TERMINATED, PCRE2_UTF,
                                        &problem, &offset, NULL);
    if (!pattern)
        return problem;
    pcre2_match_data *match = memory_require(pcre2_match_data_create(1, NULL));
    pcre2_match_context *limits = memory_require(pcre2_match_context_create(NULL));
    pcre2_set_match_limit(limits, MATCH_LIMIT);

    problem = 0;
    FOR_EACH (const Group, group, cluster->groups) {
        int result =
            pcre2_match(pattern, (PCRE2_SPTR)group->id, PCRE2_ZERO_TERMINATED, 0, 0, match, limits);
        if (result >= 0)
            priorities[group->index] = fmax(priorities[group->index], (double)rule->priority);
        else if (result != PCRE2_ERROR_NOMATCH)
            problem = result;
    }
    pcre2_match_context_free(limits);
    pcre2_match_data_free(match);
    pcre2_code_free(pattern);
    return problem;
}

static double *no_priorities(const Planner *planner) {
    double *priorities = ARENA_ARRAY(planner->arena, double, planner->cluster->groups.count);
    for (size_t i = 0; i < planner->cluster->groups.count; i++)
        priorities[i] = NAN;
    return priorities;
}

const double *priority_of_groups(Planner *planner) {
    const Cluster *cluster = planner->cluster;
    const char *problem = cluster->priority_problem;
    double *priorities = no_priorities(planner);
    for (size_t i = 0; i < cluster->priority_rules.count && !problem; i++) {
        const PriorityRule *rule = &cluster->priority_rules.items[i];
        int code = apply_rule(cluster, rule, priorities);
        if (code == PCRE2_ERROR_HEAP_FAILED || code == PCRE2_ERROR_NOMEMORY)
            memory_exhausted();
        if (code) {
            PCRE2_UCHAR cause[120];
            pcre2_get_error_message(code, cause, sizeof cause);
            problem = arena_format(planner->arena, "the pattern \"%s\": %s", rule->pattern, cause);
        }
    }
    if (!problem)
        return priorities;
    LIST_PUSH(planner->arena, planner->plan->warnings,
              arena_format(planner->arena, "the priority expander ranks no group: %s", problem));
    return no_priorities(planner);
}
