/* A kube-env gives a template that can be stored, and the same one with CRLF. A key on the line
 * before it or after it stays out of the record. */
#include "provider/gce/kube_env.h"

#include <string.h>

#include "fuzz.h"
#include "provider/gce/declared.h"

#define SECRET "c2VjcmV0LWtleQ"

static void check_declared(Arena *arena, const char *text) {
    json_t *template = json_pack("{ss si si so}", "machine_type", "n2-standard-8", "boot_disk_gib",
                                 100, "local_ssds", 1, "kube_env", kube_env_read(text));
    json_t *machine_type = json_pack("{si si}", "cpus", 8, "memory_mib", 32768);
    json_t *spec = json_object(), *candidate;
    node_spec_declare(&(NodeSpec){"us-central1-a", "workers", template, machine_type}, spec);
    assert_storable(arena, template);
    assert_storable(arena, spec);
    size_t i;
    json_array_foreach (json_at(spec, "declared"), i, candidate)
        assert(json_at(candidate, "field") && json_integer_at(candidate, "value") >= 0);
    json_decref(spec);
    json_decref(machine_type);
    json_decref(template);
}

static const char *settings_of(Arena *arena, const char *text) {
    json_t *settings = kube_env_read(text);
    const char *printed = json_canonical(arena, settings);
    json_decref(settings);
    return printed;
}

void fuzz_kube_env(Sample sample) {
    Arena *arena = sample.arena;
    check_declared(arena, sample.text);
    const char *settings = settings_of(arena, sample.text);
    if (!strchr(sample.text, '\r') && !strstr(settings, "\"problem\""))
        assert(text_equal(settings, settings_of(arena, with_crlf(arena, sample.text))));
    const char *beside_keys =
        arena_format(arena, "CA_KEY: " SECRET "\n%s\nKUBELET_KEY: " SECRET "\n", sample.text);
    assert(strstr(sample.text, SECRET) || !strstr(settings_of(arena, beside_keys), SECRET));
}
