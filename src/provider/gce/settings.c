#include "provider/gce/settings.h"

#include "base/text.h"
#include "provider/gce/kube_env.h"

static void add_values(Settings *settings, const json_t *values, Origin origin) {
    const Texts texts = json_to_texts(origin.scratch, values);
    FOR_EACH (const char *, text, texts)
        LIST_PUSH(origin.scratch, *settings, (Setting){*text, origin});
}

Settings settings_all(Origin origin, const json_t *kube_env, const char *name) {
    const json_t *values = json_at(kube_env, "vars", name);
    const char *problem = json_text_at(kube_env, "vars_problem");
    Origin old = origin_with(
        origin, "kube-env", kube_env_old_variable(name),
        problem ? arena_format(origin.scratch, "AUTOSCALER_ENV_VARS is malformed: %s", problem)
                : arena_format(origin.scratch, "AUTOSCALER_ENV_VARS has %s%s", values ? "" : "no ",
                               name));
    old.is_unused = values != NULL;
    Settings settings = {0};
    add_values(&settings, values, origin_with(origin, "autoscaler-env-vars", name, NULL));
    add_values(&settings, json_at(kube_env, "old", name), old);
    return settings;
}

Settings settings_first_wins(Origin origin, const json_t *kube_env, const char *name) {
    Settings settings = settings_all(origin, kube_env, name);
    for (size_t i = 1; i < settings.count; i++) {
        Origin *later = &settings.items[i].origin;
        if (!later->is_unused)
            later->note = "it is repeated, and the first counts";
        later->is_unused = true;
    }
    return settings;
}

Setting settings_one(Origin origin, const json_t *kube_env, const char *name) {
    const Settings settings = settings_all(origin, kube_env, name);
    return settings.count ? settings.items[0] : (Setting){"", origin};
}

Items settings_items(Setting setting) {
    Arena *scratch = setting.origin.scratch;
    Items items = {0};
    const Texts texts = text_split(scratch, setting.text, ',');
    FOR_EACH (const char *, text, texts) {
        const TextPair pair = text_cut(scratch, *text, '=');
        LIST_PUSH(scratch, items, (Item){*text, pair.before, *pair.before ? pair.after : NULL});
    }
    return items;
}
