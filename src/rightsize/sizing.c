#include "rightsize/sizing.h"

#include "base/quantity.h"
#include "rightsize/draft.h"

const char *draft_amount(const Draft *draft, const Subject *subject, int64_t amount) {
    return quantity_format(draft->arena, resource_name(subject->resource), amount);
}

void draft_propose(Draft *draft, const Subject *subject, Proposal proposal) {
    int64_t *value = amounts_field(subject->amounts, proposal.field);
    if (proposal.value == *value)
        return;
    if (subject->scaler) {
        proposal.is_held = true;
        proposal.reason = ADMISSION_POD_AUTOSCALER;
        proposal.detail =
            arena_format(draft->arena, "the HorizontalPodAutoscaler %s scales on its utilization",
                         subject->scaler);
    }
    LIST_PUSH(draft->arena, draft->changes,
              (Change){subject->container, subject->workload, proposal.step, subject->resource,
                       proposal.field, *value, proposal.value, !proposal.is_held, proposal.reason,
                       proposal.detail});
    if (!proposal.is_held)
        *value = proposal.value;
}

Changes sizing_run(const Sizer *sizer, Arena *arena, SizedPod *pod) {
    if (pod->has_opted_out)
        return (Changes){0};
    const Restraints *restraints = sizer->restraints;
    const char *namespace = pod->identity.namespace;
    const Lineage lineage = workload_lineage(arena, &restraints->owners, &pod->identity);
    const Workloads candidates =
        workload_candidates(arena, &sizer->policy->keying, &restraints->owners, &pod->identity);
    Draft draft = {sizer->policy, restraints, restraints_of_namespace(restraints, namespace), arena,
                   pod};

    FOR_EACH (Container, container, pod->containers) {
        const ContainerAdvice *advice = advice_find(sizer->advice, candidates, container->name);
        FOR_EACH_RESOURCE (resource) {
            const Subject subject = {
                .container = container,
                .resource = resource,
                .amounts = &container->sized[resource],
                .declared = container->declared[resource],
                .workload = advice ? advice->workload : candidates.items[0].name,
                .advice = advice && advice->of[resource].samples ? &advice->of[resource] : NULL,
                .scaler = restraints_find_scaler(restraints, namespace, lineage, container->name,
                                                 resource),
            };
            LIST_PUSH(arena, draft.subjects[resource], subject);
            if (subject.advice)
                steps_follow_usage(&draft, &subject);
        }
    }
    bounds_enforce(&draft);
    return draft.changes;
}
