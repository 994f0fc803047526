#include "rightsize/sizing.h"

#include "rightsize/proposal.h"

SizingInputs sizing_inputs_load(Db *db, const SizingPolicy *policy) {
    const ObjectSource pass = objects_of_pass(db);
    return (SizingInputs){policy, recommender_load(db, &policy->workload_key, policy->percentile),
                          owners_load(db), constraints_load(pass), capacity_load(pass, db)};
}

void sizing_inputs_free(SizingInputs *inputs) {
    recommender_free(inputs->recommender);
    owners_free(inputs->owners);
    constraints_free(inputs->constraints);
    capacity_free(inputs->capacity);
}

Changes sizing_run(const SizingInputs *inputs, Arena *arena, SizedPod *pod) {
    if (pod->has_opted_out)
        return (Changes){0};
    const char *namespace = pod->identity.namespace;
    const OwnerChain chain = workload_owner_chain(arena, inputs->owners, &pod->identity);
    const Workloads candidates =
        workload_candidates(arena, &inputs->policy->workload_key, inputs->owners, &pod->identity);
    const Scaling scaling = constraints_scaling(inputs->constraints, arena, namespace, chain);
    PodSizing sizing = {inputs->policy, inputs->capacity,
                        constraints_of_namespace(inputs->constraints, namespace), arena, pod};
    sizing.replicas = MIN(MAX(scaling.replicas, 1), INT32_MAX);

    FOR_EACH (Container, container, pod->containers) {
        const ContainerUsage *usage =
            recommender_find(inputs->recommender, candidates, container->name);
        FOR_EACH_RESOURCE (resource) {
            const ContainerResource item = {
                .container = container,
                .resource = resource,
                .amounts = &container->sized[resource],
                .declared = container->declared[resource],
                .workload = usage ? usage->workload : candidates.items[0].name,
                .summary = usage && usage->of[resource].samples ? &usage->of[resource] : NULL,
                .hpa = scaling_find_hpa(&scaling, container->name, resource),
            };
            LIST_PUSH(arena, sizing.resources[resource], item);
            if (item.summary) {
                usage_steps_run(&sizing, &item);
                sizing.replicas = MAX(sizing.replicas, item.summary->pods);
            }
        }
    }
    sizing.most_pods = sizing.replicas + scaling_surge(&scaling, arena, sizing.replicas);
    bounds_enforce(&sizing);
    return sizing.changes;
}
