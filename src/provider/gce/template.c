#include "provider/gce/template.h"

#include <string.h>

#include "base/text.h"
#include "decode/fields.h"
#include "provider/gce/kube_env.h"
#include "provider/gce/names.h"

/* Far beyond any machine or disk, and small enough that no sum of bytes overflows. */
enum {
    MAX_AMOUNT = 1 << 30
};

static const Field DISK_FIELDS[] = {
    {"boot", FIELD_BOOLEAN},
    {"type", FIELD_TEXT},
    {"initializeParams", FIELD_OBJECT,
     MEMBERS({"diskSizeGb", FIELD_INTEGER}, {"diskType", FIELD_TEXT})},
    {0},
};

static const Field TEMPLATE_FIELDS[] = {
    {"properties", FIELD_OBJECT,
     MEMBERS({"machineType", FIELD_TEXT}, {"disks", FIELD_LIST, DISK_FIELDS},
             {"guestAccelerators", FIELD_LIST,
              MEMBERS({"acceleratorType", FIELD_TEXT}, {"acceleratorCount", FIELD_INTEGER})},
             {"scheduling", FIELD_OBJECT,
              MEMBERS({"provisioningModel", FIELD_TEXT}, {"preemptible", FIELD_BOOLEAN})},
             {"metadata", FIELD_OBJECT, MEMBERS({"items", FIELD_ANY})})},
    {0},
};

static const Field MACHINE_TYPE_FIELDS[] = {
    {"guestCpus", FIELD_INTEGER}, {"memoryMb", FIELD_INTEGER}, {0}};

static int64_t clamp_amount(int64_t amount) {
    return MAX(0, MIN(amount, MAX_AMOUNT));
}

static const char *bare_name(Arena *arena, const char *url) {
    return text_or(name_parse(arena, url).name, "");
}

static void read_hardware(Arena *scratch, const json_t *properties, json_t *facts) {
    int64_t gpus = 0, local_ssds = 0;
    size_t i;
    const json_t *each;
    json_array_foreach (json_at(properties, "guestAccelerators"), i, each)
        if (text_starts_with(bare_name(scratch, json_text_at(each, "acceleratorType")), "nvidia-"))
            gpus += clamp_amount(json_integer_at(each, "acceleratorCount"));
    json_array_foreach (json_at(properties, "disks"), i, each) {
        const json_t *disk = json_at(each, "initializeParams");
        if (json_true_at(each, "boot"))
            json_put_integer(facts, "boot_disk_gib",
                             clamp_amount(json_integer_at(disk, "diskSizeGb")));
        local_ssds += text_equal(json_text_at(each, "type"), "SCRATCH") &&
                      text_equal(bare_name(scratch, json_text_at(disk, "diskType")), "local-ssd");
    }
    json_put_integer(facts, "gpus", gpus);
    json_put_integer(facts, "local_ssds", local_ssds);
}

/* Google always sends metadata, so a template without it was trimmed, and lost its taints. */
static json_t *read_kube_env(const json_t *metadata) {
    const json_t *item = json_find(json_at(metadata, "items"), "key", "kube-env");
    if (!metadata)
        return json_pack("{ss}", "problem", "the instance template has no metadata");
    if (item && !json_text_at(item, "value"))
        return json_pack("{ss}", "problem", "it has no text for a value");
    return kube_env_read(text_or(json_text_at(item, "value"), ""));
}

json_t *template_read(json_t *object, Error *error) {
    if (!fields_check(object, TEMPLATE_FIELDS, error))
        return NULL;
    Arena scratch = {0};
    const json_t *properties = json_at(object, "properties");
    json_t *facts = json_object();
    json_put_text(facts, "machine_type",
                  bare_name(&scratch, json_text_at(properties, "machineType")));
    if (text_equal(json_text_at(properties, "scheduling", "provisioningModel"), "SPOT"))
        json_put_text(facts, "provisioning", "spot");
    else if (json_true_at(properties, "scheduling", "preemptible"))
        json_put_text(facts, "provisioning", "preemptible");
    read_hardware(&scratch, properties, facts);
    json_put_new(facts, "kube_env", read_kube_env(json_at(properties, "metadata")));
    arena_free(&scratch);
    return facts;
}

static json_t *make_machine_type(int64_t cpus, int64_t memory_mib) {
    if (MIN(cpus, memory_mib) <= 0 || MAX(cpus, memory_mib) > MAX_AMOUNT)
        return NULL;
    return json_pack("{sI sI}", "cpus", (json_int_t)cpus, "memory_mib", (json_int_t)memory_mib);
}

json_t *machine_type_read(json_t *object, Error *error) {
    if (!fields_check(object, MACHINE_TYPE_FIELDS, error))
        return NULL;
    json_t *facts = make_machine_type(json_integer_at(object, "guestCpus"),
                                      json_integer_at(object, "memoryMb"));
    if (!facts)
        error_set(error, ERROR_INPUT, "guestCpus or memoryMb is missing or out of range");
    return facts;
}

/* The shared-core sizes of E2 all show two CPUs. */
static bool parse_cpus(const char *family, const char *text, int64_t *cpus) {
    *cpus = 2;
    return (text_equal(family, "e2") && (text_equal(text, "micro") || text_equal(text, "small") ||
                                         text_equal(text, "medium"))) ||
           text_to_integer(text, cpus);
}

/* [FAMILY-]custom-CPUS-MIB[-ext] */
json_t *machine_type_from_name(const char *name) {
    Arena scratch = {0};
    const Texts parts = text_split(&scratch, name, '-');
    size_t start = !text_starts_with(name, "custom-");
    int64_t cpus, memory_mib;
    bool is_custom = parts.count == start + 3 + text_ends_with(name, "-ext") &&
                     text_equal(parts.items[start], "custom") &&
                     parse_cpus(parts.items[0], parts.items[start + 1], &cpus) &&
                     text_to_integer(parts.items[start + 2], &memory_mib);
    arena_free(&scratch);
    return is_custom ? make_machine_type(cpus, memory_mib) : NULL;
}
