#include "rightsize/sizing.h"

#include "base/quantity.h"
#include "rightsize/draft.h"

Sizer sizer_load(Db *db, const SizingPolicy *policy) {
    const ObjectSource pass = objects_of_pass(db);
    return (Sizer){policy, advice_load(db, &policy->keying, policy->percentile), owners_load(db),
                   constraints_load(pass), rooms_load(pass, db)};
}

void sizer_free(Sizer *sizer) {
    advice_free(sizer->advice);
    owners_free(sizer->owners);
    constraints_free(sizer->constraints);
    rooms_free(sizer->rooms);
}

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
    const char *namespace = pod->identity.namespace;
    const Lineage lineage = workload_lineage(arena, sizer->owners, &pod->identity);
    const Workloads candidates =
        workload_candidates(arena, &sizer->policy->keying, sizer->owners, &pod->identity);
    const Scaling scaling = constraints_scaling(sizer->constraints, arena, namespace, lineage);
    Draft draft = {sizer->policy, sizer->rooms,
                   constraints_of_namespace(sizer->constraints, namespace), arena, pod};
    draft.replicas = MIN(MAX(scaling.replicas, 1), INT32_MAX);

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
                .scaler = scaling_find_scaler(&scaling, container->name, resource),
            };
            LIST_PUSH(arena, draft.subjects[resource], subject);
            if (subject.advice) {
                steps_follow_usage(&draft, &subject);
                draft.replicas = MAX(draft.replicas, subject.advice->pods);
            }
        }
    }
    draft.most_pods = draft.replicas + scaling_surge(&scaling, arena, draft.replicas);
    bounds_enforce(&draft);
    return draft.changes;
}
