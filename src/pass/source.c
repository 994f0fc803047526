#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "kube/kubeconfig.h"
#include "observe/prices.h"
#include "pass/pass.h"

static bool check_snapshots(Texts paths, Error *error) {
    size_t from_stdin = 0;
    FOR_EACH (const char *, path, paths) {
        if (text_equal(*path, "-"))
            from_stdin++;
        else if (access(*path, R_OK) != 0)
            return error_input(error, "could not open %s: %s", *path, strerror(errno));
    }
    return from_stdin <= 1 || error_input(error, "--from can read standard input only once");
}

bool source_load_files(Source *source, Error *error) {
    const PassOptions *options = source->options;
    json_decref(source->prices);
    source->prices = NULL;
    arena_free(&source->catalogue_arena);
    source->provider->catalogue = (Catalogue){0};
    if (options->policy.creates_groups && !options->catalogue)
        return error_input(error, "--node-autoprovisioning-enabled needs --machine-catalogue FILE");
    return (!options->prices || (source->prices = prices_load(options->prices, error))) &&
           (!options->catalogue ||
            catalogue_load(options->catalogue, text_equal(options->provider.name, "gce"),
                           &source->catalogue_arena, &source->provider->catalogue, error));
}

bool source_open(Source *source, const PassOptions *options, Error *error) {
    *source = (Source){options, .provider = provider_open(&options->provider, error)};
    if (!source->provider || !source_load_files(source, error) ||
        !election_check_options(&options->lease, error))
        return false;
    if (options->snapshots.count)
        return check_snapshots(options->snapshots, error);
    if (!kubeconfig_load(options->kubeconfig, options->context, &source->arena, &source->access,
                         error))
        return false;
    source->client = kube_open(&source->access, options->limits, options->is_dry, error);
    if (!source->client)
        return false;
    source->election = (LeaderElection){&options->lease,
                                        source->client,
                                        {options->namespace, options->lease.name},
                                        options->interval_seconds,
                                        options->is_in_loop};
    election_guard_writes(&source->election);
    return source->provider->connect(source->provider, source->client, error);
}

void source_close(Source *source) {
    election_close(&source->election);
    watch_set_clear(&source->watches);
    if (source->provider)
        source->provider->close(source->provider);
    kube_close(source->client);
    json_decref(source->prices);
    arena_free(&source->catalogue_arena);
    arena_free(&source->arena);
    *source = (Source){0};
}
