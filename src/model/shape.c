#include "model/shape.h"

#include <string.h>

#include "base/text.h"

static const char *const EFFECT_NAMES[] = {"", "PreferNoSchedule", "NoSchedule", "NoExecute"};

Effect effect_from_text(const char *text) {
    Effect effect = EFFECT_NO_EXECUTE;
    while (effect != EFFECT_ANY && !text_equal(EFFECT_NAMES[effect], text))
        effect--;
    return effect;
}

const char *effect_text(Effect effect) {
    return EFFECT_NAMES[effect];
}

bool resource_is_gpu(const char *name) {
    return strstr(name, "gpu") || text_starts_with(name, "nvidia.com/") ||
           text_equal(name, "habana.ai/gaudi") || text_equal(name, "microsoft.com/directx");
}

bool shape_is_owned_by(const Shape *shape, const char *kind) {
    return !shape->owner_api_group && text_equal(shape->owner_kind->text, kind);
}

static bool passes(const PodFilter *filter, const Shape *shape) {
    bool is_listed = false;
    FOR_EACH (const Symbol *, namespace, filter->namespaces)
        is_listed |= *namespace == shape->namespace;
    return (is_listed || selector_selects(filter->more_namespaces, shape->namespace_labels)) &&
           selector_selects(filter->pods, shape->labels);
}

bool term_counts(const TopologyTerm *term, const Shape *shape) {
    FOR_EACH (const PodFilter, filter, term->filters)
        if (!passes(filter, shape))
            return false;
    return true;
}
