#include "provider/gce/declared.h"

#include <string.h>

#include "base/text.h"
#include "provider/gce/names.h"
#include "provider/gce/settings.h"
#include "provider/group_options.h"

#define OS_LABEL "kubernetes.io/os"
#define ARCH_LABEL "kubernetes.io/arch"

static void add_labels(Origin origin, const json_t *kube_env) {
    const Settings lists = settings_all(origin, kube_env, "node_labels");
    FOR_EACH (const Setting, list, lists) {
        const Items items = settings_items(*list);
        FOR_EACH (const Item, item, items) {
            if (item->value)
                candidates_add_label(list->origin, item->key, item->value);
            else
                candidates_fail(list->origin, arena_format(origin.scratch, "label:%s", item->key),
                                item->text, "not KEY=VALUE");
        }
    }
}

static void add_taints(Origin origin, const json_t *kube_env) {
    const Settings lists = settings_all(origin, kube_env, "node_taints");
    FOR_EACH (const Setting, list, lists) {
        const Items items = settings_items(*list);
        FOR_EACH (const Item, item, items) {
            const TextPair parts = text_cut(origin.scratch, text_or(item->value, ""), ':');
            if (parts.after)
                candidates_add_taint(list->origin, item->key, parts.before, parts.after);
            else
                candidates_fail(list->origin, arena_format(origin.scratch, "taint:%s", item->key),
                                item->text, "not KEY=VALUE:Effect");
        }
    }
}

/* Returns whether it is Windows. A wrong guess here would draw pods that cannot run. */
static bool add_os(Origin origin, const json_t *kube_env) {
    const Setting os = settings_one(origin, kube_env, "os");
    candidates_add_label(origin, OS_LABEL, "linux");
    if (text_equal(os.text, "linux") || text_equal(os.text, "windows"))
        candidates_add_label(os.origin, OS_LABEL, os.text);
    else if (*os.text)
        candidates_fail(os.origin, "label:" OS_LABEL, os.text, "neither linux nor windows");
    return text_equal(os.text, "windows");
}

/* Returns whether it is Arm. */
static bool add_arch(Origin origin, const json_t *kube_env) {
    const Setting arch = settings_one(origin, kube_env, "arch");
    candidates_add_label(origin, ARCH_LABEL, "amd64");
    if (text_equal(arch.text, "amd64") || text_equal(arch.text, "arm64"))
        candidates_add_label(arch.origin, ARCH_LABEL, arch.text);
    else if (*arch.text)
        candidates_skip(arch.origin, "label:" ARCH_LABEL, arch.text, "neither amd64 nor arm64");
    return text_equal(arch.text, "arm64");
}

static Image add_image(Origin origin, const json_t *kube_env) {
    const Setting name = settings_one(origin, kube_env, "os_distribution");
    Image image = {DISTRIBUTION_COS};
    image.is_windows = add_os(origin, kube_env);
    image.is_arm = add_arch(origin, kube_env);
    if (text_equal(name.text, "ubuntu") || text_equal(name.text, "ubuntu_containerd"))
        image.distribution = DISTRIBUTION_UBUNTU;
    else if (text_equal(name.text, "windows_ltsc") || text_equal(name.text, "windows_sac"))
        image.distribution = DISTRIBUTION_WINDOWS;
    else if (*name.text && !text_equal(name.text, "cos") &&
             !text_equal(name.text, "cos_containerd"))
        candidates_skip(name.origin, "template", name.text, "not known, so cos is assumed");
    return image;
}

/* The cloud sets these on every node, whatever kube-env says. */
static void add_cloud_labels(Origin origin, const NodeSpec *node_spec) {
    const Origin place = origin_with(origin, "group-spec", "zone", NULL);
    candidates_add_label(place, "topology.kubernetes.io/zone", node_spec->zone);
    candidates_add_label(place, "topology.gke.io/zone", node_spec->zone);
    candidates_add_label(place, "topology.kubernetes.io/region",
                         name_region_of(origin.scratch, node_spec->zone));
    const char *type = json_text_at(node_spec->template, "machine_type");
    if (type)
        candidates_add_label(origin_with(origin, "machine-type", type, NULL),
                             "node.kubernetes.io/instance-type", type);
}

static void add_provisioning_label(Origin origin, const json_t *template) {
    const char *provisioning = json_text_at(template, "provisioning");
    if (provisioning)
        candidates_add_label(origin_with(origin, "infrastructure-template", "scheduling", NULL),
                             arena_format(origin.scratch, "cloud.google.com/gke-%s", provisioning),
                             "true");
}

static void add_problems(Origin origin, const json_t *kube_env) {
    if (json_at(kube_env, "problem"))
        candidates_fail(origin_with(origin, "kube-env", "kube-env", NULL), "template", NULL,
                        json_text_at(kube_env, "problem"));
    if (json_at(kube_env, "vars_problem"))
        candidates_skip(origin_with(origin, "autoscaler-env-vars", "AUTOSCALER_ENV_VARS", NULL),
                        "template", NULL,
                        arena_format(origin.scratch, "%s, so the old variables serve",
                                     json_text_at(kube_env, "vars_problem")));
}

static void read_options(Origin origin, const json_t *kube_env, json_t *spec) {
    const Setting setting = settings_one(origin, kube_env, "autoscaling_options");
    const Items items = settings_items(setting);
    json_t *given = json_object();
    FOR_EACH (const Item, item, items) {
        if (item->value)
            json_put_text(given, item->key, item->value);
        else
            candidates_skip(setting.origin, "template", item->text, "not NAME=VALUE");
    }
    group_options_read(spec, given, "");
    json_decref(given);
}

void node_spec_declare(const NodeSpec *node_spec, json_t *spec) {
    Arena scratch = {0};
    const Origin origin = {&scratch, json_array(), json_object(), "default"};
    const json_t *kube_env = json_at(node_spec->template, "kube_env");
    const char *problem = json_text_at(node_spec->template, "problem");
    if (problem) {
        candidates_fail(origin_with(origin, "infrastructure-template", "instanceTemplate", NULL),
                        "template", node_spec->template_name, problem);
    } else {
        add_problems(origin, kube_env);
        add_provisioning_label(origin, node_spec->template);
        add_labels(origin, kube_env);
        add_taints(origin, kube_env);
        node_spec_declare_resources(node_spec, add_image(origin, kube_env), origin);
        read_options(origin, kube_env, spec);
    }
    add_cloud_labels(origin, node_spec);
    json_put_new(spec, "declared", origin.candidates);
    json_decref(origin.winners);
    arena_free(&scratch);
}
