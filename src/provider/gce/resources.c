/* How much a new node has, and how much of that is left for pods:
 *
 *   capacity    = the machine - what its operating system takes
 *   allocatable = capacity - kube_reserved - the eviction threshold */
#include <inttypes.h>
#include <string.h>

#include "base/quantity.h"
#include "base/text.h"
#include "provider/gce/declared.h"
#include "provider/gce/settings.h"

#define STORAGE "ephemeral-storage"
#define RESOURCE_LABEL "clusterautoscaler-nodetemplate-resources."

enum {
    MAX_PODS = 110,
    LOCAL_SSD_GIB = 375,
    EVICTION_MEMORY_MIB = 100,
    EVICTION_STORAGE_PERCENT = 10,
};

static const char *const RESERVABLE[] = {"cpu", "memory", STORAGE};

static const char *field_of(Origin origin, const char *prefix, const char *resource) {
    return arena_format(origin.scratch, "%s:%s", prefix, resource);
}

static int64_t amount_of(Origin origin, const char *field) {
    return json_integer_value(candidates_value(origin, field));
}

static void add_quantity(Origin origin, const char *field, const char *resource, const char *text) {
    int64_t amount;
    if (quantity_parse(text, quantity_scale_of(resource), &amount) && amount >= 0)
        candidates_add_amount(origin, field, amount, text);
    else
        candidates_skip(origin, field, text, "not a quantity such as 500m or 2Gi");
}

static void add_less_overhead(Origin origin, const char *resource, int64_t whole,
                              int64_t overhead) {
    origin.note =
        arena_format(origin.scratch, "less %" PRId64 " bytes for the operating system", overhead);
    candidates_add_amount(origin, resource, MAX(0, whole - overhead),
                          quantity_format(origin.scratch, resource, whole));
}

static void add_machine(const NodeSpec *node_spec, Image image, Origin origin) {
    const char *name = json_text_at(node_spec->template, "machine_type");
    const char *problem = json_text_at(node_spec->machine_type, "problem");
    if (problem) {
        candidates_fail(origin_with(origin, "machine-type", "machineType", NULL), "cpu", name,
                        problem);
        return;
    }
    origin = origin_with(origin, "machine-type", name, NULL);
    int64_t millicores = 1000 * json_integer_at(node_spec->machine_type, "cpus");
    int64_t memory = MIB * json_integer_at(node_spec->machine_type, "memory_mib");
    candidates_add_amount(origin, "cpu", millicores,
                          quantity_format(origin.scratch, "cpu", millicores));
    add_less_overhead(origin, "memory", memory, overhead_of_memory(image, memory));
}

static bool is_true(Origin origin, const char *field) {
    return text_equal(json_string_value(candidates_value(origin, field)), "true");
}

static void add_gpus(const json_t *template, Origin origin) {
    int64_t gpus = json_integer_at(template, "gpus");
    origin = origin_with(origin, "infrastructure-template", "guestAccelerators", NULL);
    origin.is_unused = is_true(origin, "label:cloud.google.com/gke-gpu-dra-driver") ||
                       is_true(origin, "label:cloud.google.com/gke-nvidia-gpu-dra-driver");
    origin.note = origin.is_unused ? "the node offers them through DRA" : NULL;
    if (gpus)
        candidates_add_amount(origin, "nvidia.com/gpu", gpus,
                              arena_format(origin.scratch, "%" PRId64, gpus));
}

static void add_storage(const json_t *template, Image image, Origin origin) {
    const json_t *kube_env = json_at(template, "kube_env");
    const Setting count = settings_one(origin, kube_env, "ephemeral_storage_local_ssd_count");
    int64_t ssds = 0, attached = json_integer_at(template, "local_ssds");
    if (*count.text && (!text_to_integer(count.text, &ssds) || ssds < 0)) {
        candidates_skip(count.origin, STORAGE, count.text, "not a whole number");
        ssds = 0;
    }
    Origin boot = origin_with(origin, "infrastructure-template", "disks", NULL);
    boot.is_unused =
        text_equal(settings_one(origin, kube_env, "BLOCK_EPH_STORAGE_BOOT_DISK").text, "true");
    int64_t disk = GIB * json_integer_at(template, "boot_disk_gib");
    if (disk)
        add_less_overhead(boot, STORAGE, disk, overhead_of_boot_disk(image, disk));
    if (ssds > attached)
        candidates_fail(count.origin, STORAGE, count.text,
                        arena_format(origin.scratch,
                                     "the template attaches %" PRId64 " local SSD%s", attached,
                                     text_plural(attached)));
    else if (ssds)
        add_less_overhead(count.origin, STORAGE, ssds * LOCAL_SSD_GIB * GIB,
                          overhead_of_local_ssds(image, ssds));
}

/* A colon would make the name of another kind of field. */
static void add_extended(Origin origin, const char *resource, const Item *item) {
    if (item->value && *resource && !strchr(resource, ':'))
        add_quantity(origin, resource, resource, item->value);
    else
        candidates_skip(origin, "template", item->text, "not RESOURCE=QUANTITY");
}

static void add_extended_resources(const json_t *kube_env, Origin origin) {
    const Setting setting = settings_one(origin, kube_env, "extended_resources");
    Items items = settings_items(setting);
    FOR_EACH (const Item, item, items)
        add_extended(setting.origin, item->key, item);

    const Settings labels = settings_all(origin, kube_env, "node_labels");
    FOR_EACH (const Setting, list, labels) {
        items = settings_items(*list);
        FOR_EACH (const Item, item, items)
            if (item->value && text_starts_with(item->key, RESOURCE_LABEL))
                add_extended(list->origin, item->key + strlen(RESOURCE_LABEL), item);
    }
}

/* Returns whether the list is well formed. If it is not, none of it counts. */
static bool add_reserves(Setting setting) {
    const Items items = settings_items(setting);
    bool is_whole = true;
    FOR_EACH (const Item, item, items) {
        if (!item->value)
            candidates_skip(setting.origin, field_of(setting.origin, "reserved", item->key),
                            item->text, "not RESOURCE=QUANTITY, so none of the list counts");
        is_whole &= item->value != NULL;
    }
    setting.origin.is_unused |= !is_whole;
    FOR_EACH (const Item, item, items)
        for (size_t i = 0; item->value && i < COUNT_OF(RESERVABLE); i++)
            if (text_equal(item->key, RESERVABLE[i]))
                add_quantity(setting.origin, field_of(setting.origin, "reserved", item->key),
                             item->key, item->value);
    return is_whole;
}

static void add_storage_eviction(Origin origin, const char *text) {
    double percent;
    const TextPair number = text_cut(origin.scratch, text, '%');
    const char *field = "eviction:" STORAGE;
    if (!text_equal(number.after, "") || !text_to_real(number.before, &percent) || percent < 0 ||
        percent > 100)
        candidates_skip(origin, field, text, "not a percentage such as 10%");
    else if (amount_of(origin, STORAGE))
        candidates_add_amount(
            origin, field,
            (int64_t)(percent / 100 * (double)MIN(amount_of(origin, STORAGE), GIB * GIB)), text);
}

static void add_evictions(const json_t *kube_env, Origin origin) {
    candidates_add_amount(origin, "eviction:memory", EVICTION_MEMORY_MIB * MIB, NULL);
    add_storage_eviction(origin, arena_format(origin.scratch, "%d%%", EVICTION_STORAGE_PERCENT));
    const Setting setting = settings_one(origin, kube_env, "evictionHard");
    const Items items = settings_items(setting);
    FOR_EACH (const Item, item, items) {
        if (!item->value)
            candidates_skip(setting.origin, "template", item->text, "not SIGNAL=AMOUNT");
        else if (text_equal(item->key, "memory.available"))
            add_quantity(setting.origin, "eviction:memory", "memory", item->value);
        else if (text_equal(item->key, "nodefs.available"))
            add_storage_eviction(setting.origin, item->value);
    }
}

static void add_allocatable(const json_t *kube_env, Origin origin) {
    const Settings reserves = settings_first_wins(origin, kube_env, "kube_reserved");
    Origin result = origin_with(origin, "default", NULL,
                                "kube-env has no reserve, so allocatable equals capacity");
    FOR_EACH (const Setting, setting, reserves) {
        if (add_reserves(*setting) && !setting->origin.is_unused) {
            result = origin_with(origin, setting->origin.source, setting->origin.source_key,
                                 "capacity, less the reserve and the eviction threshold");
            add_evictions(kube_env, origin);
        } else if (!setting->origin.is_unused) {
            result.note = "the reserve is malformed, so allocatable equals capacity";
        }
    }
    for (size_t i = 0; i < COUNT_OF(RESERVABLE); i++) {
        const char *resource = RESERVABLE[i];
        int64_t held = quantity_add(amount_of(origin, field_of(origin, "reserved", resource)),
                                    amount_of(origin, field_of(origin, "eviction", resource)));
        if (candidates_value(origin, resource))
            candidates_add_amount(result, field_of(origin, "allocatable", resource),
                                  MAX(0, amount_of(origin, resource) - held), NULL);
    }
}

void node_spec_declare_resources(const NodeSpec *node_spec, Image image, Origin origin) {
    const json_t *kube_env = json_at(node_spec->template, "kube_env");
    candidates_add_amount(origin, "pods", MAX_PODS, NULL);
    add_machine(node_spec, image, origin);
    add_gpus(node_spec->template, origin);
    add_storage(node_spec->template, image, origin);
    add_extended_resources(kube_env, origin);
    add_allocatable(kube_env, origin);
}
