#include "model/storage.h"

#include <string.h>

#include "base/text.h"

/* A label's value may list several zones, as in "a__b". */
Requirements volume_zones_from_labels(Symbols *symbols, Labels labels) {
    Arena scratch = {0};
    Requirements zones = {0};
    FOR_EACH (const Label, label, labels) {
        TextPair key = text_cut(&scratch, label->key->text, '/');
        if (!(text_equal(key.before, "topology.kubernetes.io") ||
              text_equal(key.before, "failure-domain.beta.kubernetes.io")) ||
            !(text_equal(key.after, "zone") || text_equal(key.after, "region")) ||
            !*label->value->text)
            continue;
        Requirement zone = {label->key, OPERATOR_IN};
        for (const char *rest = label->value->text; rest;) {
            const char *end = strstr(rest, "__");
            const char *name = end ? arena_copy_part(&scratch, rest, (size_t)(end - rest)) : rest;
            LIST_PUSH(symbols->arena, zone.values, symbols_intern(symbols, name));
            rest = end ? end + strlen("__") : NULL;
        }
        LIST_PUSH(symbols->arena, zones, zone);
    }
    arena_free(&scratch);
    return zones;
}

/* The scheduler shows a volume's terms only the node's labels, so those on its name always hold. */
NodeTerms volume_affinity_from_json(Symbols *symbols, json_t *list) {
    NodeTerms terms = node_terms_from_json(symbols, list);
    FOR_EACH (NodeTerm, term, terms) {
        if (term->fields.count && !term->labels.count)
            return (NodeTerms){0};
        term->fields.count = 0;
    }
    return terms;
}
