#include "rightsize/proposal.h"

#include "base/quantity.h"

const char *sizing_format_amount(const PodSizing *sizing, const ContainerResource *item,
                                 int64_t amount) {
    return quantity_format(sizing->arena, resource_name(item->resource), amount);
}

void sizing_propose(PodSizing *sizing, const ContainerResource *item, Proposal proposal) {
    int64_t *value = amounts_field(item->amounts, proposal.field);
    if (proposal.value == *value)
        return;
    if (item->hpa) {
        proposal.is_held = true;
        proposal.reason = ADMISSION_POD_AUTOSCALER;
        proposal.detail = arena_format(
            sizing->arena, "the HorizontalPodAutoscaler %s scales on its utilization", item->hpa);
    }
    LIST_PUSH(sizing->arena, sizing->changes,
              (Change){item->container, item->workload, proposal.step, item->resource,
                       proposal.field, *value, proposal.value, !proposal.is_held, proposal.reason,
                       proposal.detail});
    if (!proposal.is_held)
        *value = proposal.value;
}
