/* Each line of the input is an annotation: its key, a space and its value. Whoever may edit an
 * object may write any of them, so none makes the object unreadable. Their order never matters. */
#include "fuzz.h"
#include "observe/workload.h"
#include "provider/provider.h"

static json_t *annotated(Arena *arena, json_t *annotations, bool is_reversed) {
    Texts keys = {0};
    for (void *at = json_object_iter(annotations); at; at = json_object_iter_next(annotations, at))
        LIST_PUSH(arena, keys, json_object_iter_key(at));
    json_t *ordered = json_object();
    for (size_t i = 0; i < keys.count; i++) {
        const char *key = keys.items[is_reversed ? keys.count - 1 - i : i];
        json_object_set(ordered, key, json_at(annotations, key));
    }
    return json_pack("{s{ss so} s{s[{ss s{}}]}}", "metadata", "name", "a", "annotations", ordered,
                     "spec", "volumes", "name", "cache", "emptyDir");
}

static void check_candidates(const char *observed) {
    json_t *documents = json_loads(observed, 0, NULL), *candidate;
    size_t i;
    json_array_foreach (json_at(json_array_get(documents, 2), "declared"), i, candidate) {
        assert(json_at(candidate, "field") && json_at(candidate, "source"));
        assert(!json_at(candidate, "value") != !json_at(candidate, "problem"));
        assert(json_integer_at(candidate, "value") >= 0);
    }
    json_decref(documents);
}

static void check_kind(Arena *arena, const Kind *kind, json_t *annotations) {
    json_t *forwards = annotated(arena, annotations, false);
    json_t *backwards = annotated(arena, annotations, true);
    const char *observed = observe(arena, kind, forwards);
    assert(observed && text_equal(observed, observe(arena, kind, backwards)));
    check_candidates(observed);
    json_decref(forwards);
    json_decref(backwards);
}

void fuzz_annotations(Sample sample) {
    static const TextPair KINDS[] = {{"", "Node"},
                                     {"cluster.x-k8s.io", "MachineDeployment"},
                                     {"cluster.x-k8s.io", "Machine"},
                                     {"machine.openshift.io", "MachineSet"},
                                     {"machine.openshift.io", "Machine"}};
    json_t *annotations = json_object();
    const Texts lines = text_split(sample.arena, sample.text, '\n');
    FOR_EACH (const char *, line, lines) {
        const TextPair pair = text_cut(sample.arena, *line, ' ');
        json_object_set_new(annotations, pair.before, json_text(text_or(pair.after, "")));
    }

    const ProviderOptions options = {"openshift"};
    Provider *provider = provider_open(&options, &(Error){0});
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        Kind kind;
        assert(kinds_find(&provider->kinds, KINDS[i].before, KINDS[i].after, &kind));
        check_kind(sample.arena, &kind, annotations);
    }
    check_kind(sample.arena, &KIND_POD, annotations);
    check_kind(sample.arena, &KIND_CLAIM, annotations);
    check_kind(sample.arena, &KIND_STORAGE_CLASS, annotations);
    provider->close(provider);
    json_decref(annotations);
}
