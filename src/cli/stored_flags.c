#include "cli/stored_flags.h"

static bool reopen_provider(Flags *tried, json_t *stored, const json_t *given, Error *error) {
    if (!flags_select_groups(given)) {
        json_put(tried->config, "provider", json_at(stored, "provider"));
        return true;
    }
    Provider *provider = provider_open(&tried->pass.provider, error);
    if (provider) {
        json_put(tried->config, "provider", provider->settings);
        provider->close(provider);
    }
    return provider != NULL;
}

bool stored_flags_choose(void *context, const char *text, const Policy **policy,
                         const char **config, Error *error) {
    StoredFlags *flags = context;
    Flags *tried = &flags->tried;
    json_t *stored = json_loads(text, 0, NULL), *given = json_deep_copy(flags->given);
    json_object_update(stored, given);
    flags_free(tried);
    bool ok = flags_restore(tried, stored, error) && reopen_provider(tried, stored, given, error);
    /* Keep the keys that are not flags, such as clock_is_given, so that the same flags give the
     * same document. */
    json_object_update_missing(tried->config, stored);
    json_put_flag(tried->config, "clock_is_given", flags->sets_clock);
    *policy = &tried->pass.policy;
    *config = json_canonical(&tried->arena, tried->config);
    json_decref(stored);
    json_decref(given);
    return ok;
}
