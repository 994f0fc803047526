#include "rightsize/usage/fetch.h"

#include <math.h>

#include "base/text.h"
#include "model/job_labels.h"
#include "rightsize/usage/queries.h"
#include "sql.h"

enum {
    THROTTLING_STEP_SECONDS = 300, /* it is an hour's rate, so finer steps would only cost more */
    LOOKBACK_SECONDS = 3600 + 300, /* how long after its pod's end a container may be reported */
};

typedef struct {
    const char *namespace, *name;
    const Owner *owner; /* NULL while unknown */
    json_t *labels;     /* likewise; owned */
    LIST(ContainerSamples *) containers;
} SampledPod;

typedef struct {
    const UsageSource *source;
    PeriodUsage *usage;
    Arena *arena;
    QueryScope scope;
    Table pods;

    /* What the query under way is about. */
    Resource resource;
    const char *controller_kind, *controller_label;
} Fetch;

static const char *label(const Series *series, const char *name) {
    return text_or(json_text_at(series->labels, name), "");
}

static SampledPod *find_pod(const Fetch *fetch, const Series *series) {
    return table_find(&fetch->pods, label(series, "namespace"), label(series, "pod"));
}

static ContainerSamples *find_container(const SampledPod *pod, const Series *series) {
    if (pod)
        FOR_EACH (ContainerSamples *, container, pod->containers)
            if (text_equal((*container)->name, label(series, "container")))
                return *container;
    return NULL;
}

static ContainerSamples *new_container(Arena *arena, const char *container) {
    ContainerSamples *sampled = ARENA_NEW(arena, ContainerSamples);
    sampled->name = arena_copy(arena, container);
    FOR_EACH_RESOURCE (resource)
        sampled->of[resource].declared = (Amounts){UNSET, UNSET};
    return sampled;
}

/* NULL if the series is not a container's. */
static ResourceSamples *samples_of(Fetch *fetch, const Series *series) {
    Arena *arena = fetch->arena;
    const char *namespace = label(series, "namespace"), *name = label(series, "pod");
    if (!*namespace || !*name || !*label(series, "container"))
        return NULL;
    SampledPod *pod = find_pod(fetch, series);
    if (!pod) {
        pod = *table_slot(&fetch->pods, namespace, name) = ARENA_NEW(arena, SampledPod);
        *pod = (SampledPod){arena_copy(arena, namespace), arena_copy(arena, name)};
    }
    ContainerSamples *sampled = find_container(pod, series);
    if (!sampled) {
        sampled = new_container(arena, label(series, "container"));
        LIST_PUSH(arena, pod->containers, sampled);
    }
    return &sampled->of[fetch->resource];
}

/* Rounds up, but not for the noise in a slope of 1.0000000001. UNSET for a value out of range. */
static int64_t amount_of(Resource resource, double value) {
    double amount = ceil((resource == CPU ? 1000 * value : value) - 1e-3);
    return amount >= 0 && amount <= (double)LARGEST_AMOUNT ? (int64_t)amount : UNSET;
}

static bool is_within(Period period, const Sample *sample) {
    return period.start <= sample->at && sample->at < period.end;
}

static void take_usage(void *context, const Series *series) {
    Fetch *fetch = context;
    PeriodUsage *usage = fetch->usage;
    /* A container that holds no memory has ended. */
    int64_t least = fetch->resource == MEMORY;
    ResourceSamples *samples = samples_of(fetch, series);
    FOR_EACH (const Sample, sample, series->samples) {
        int64_t amount = amount_of(fetch->resource, sample->value);
        if (samples && amount >= least && is_within(usage->period, sample)) {
            histogram_add(&samples->histogram, fetch->arena, amount, 1);
            samples->last_at = MAX(samples->last_at, sample->at);
            usage->samples++;
            const int64_t step = (sample->at - usage->period.start) / STEP_SECONDS;
            usage->has_samples_at[fetch->resource][step] = true;
        }
    }
}

static int64_t last_occurrence(const Fetch *fetch, const Series *series) {
    int64_t last = 0;
    FOR_EACH (const Sample, sample, series->samples)
        if (isfinite(sample->value) && sample->value > 0 && is_within(fetch->usage->period, sample))
            last = MAX(last, sample->at);
    return last;
}

static void take_kill_or_throttling(void *context, const Series *series) {
    ResourceSamples *samples = samples_of(context, series);
    if (samples)
        samples->troubled_at = last_occurrence(context, series);
}

static void take_past_oom_kill(void *context, const Series *series) {
    ResourceSamples *samples = samples_of(context, series);
    if (samples)
        samples->scarred_at = last_occurrence(context, series);
}

static void take_declared(Fetch *fetch, const Series *series, bool is_limit) {
    ContainerSamples *sampled = find_container(find_pod(fetch, series), series);
    FOR_EACH_RESOURCE (resource) {
        if (!sampled || !series->samples.count ||
            !text_equal(label(series, "resource"), resource_name(resource)))
            continue;
        Amounts *declared = &sampled->of[resource].declared;
        *(is_limit ? &declared->limit : &declared->request) =
            amount_of(resource, series->samples.items[0].value);
    }
}

static void take_request(void *context, const Series *series) {
    take_declared(context, series, false);
}

static void take_limit(void *context, const Series *series) {
    take_declared(context, series, true);
}

static Owner *new_owner(Arena *arena, const char *kind, const char *name) {
    Owner *owner = ARENA_NEW(arena, Owner);
    /* Older versions of kube-state-metrics write "<none>". */
    bool has_none = text_is_empty(kind) || text_is_empty(name) || *kind == '<';
    *owner = has_none ? (Owner){"", ""} : (Owner){arena_copy(arena, kind), arena_copy(arena, name)};
    return owner;
}

static Owner *owner_in(Arena *arena, const Series *series) {
    bool controls = !text_equal(label(series, "owner_is_controller"), "false");
    return new_owner(arena, controls ? label(series, "owner_kind") : "",
                     label(series, "owner_name"));
}

static void take_pod_owner(void *context, const Series *series) {
    Fetch *fetch = context;
    SampledPod *pod = find_pod(fetch, series);
    if (pod && !(pod->owner && *pod->owner->kind))
        pod->owner = owner_in(fetch->arena, series);
}

static void take_controller_owner(void *context, const Series *series) {
    Fetch *fetch = context;
    Arena *arena = fetch->arena;
    const Ownership ownership = {
        arena_copy(arena, label(series, "namespace")),
        {fetch->controller_kind, arena_copy(arena, label(series, fetch->controller_label))},
        *owner_in(arena, series)};
    if (!text_equal(label(series, "owner_is_controller"), "false") &&
        owners_learn(fetch->source->owners, ownership.namespace, ownership.controller,
                     ownership.owner))
        LIST_PUSH(arena, fetch->usage->ownerships, ownership);
}

static void take_pod_labels(void *context, const Series *series) {
    Fetch *fetch = context;
    SampledPod *pod = find_pod(fetch, series);
    if (!pod)
        return;
    Arena scratch = {0};
    FOR_EACH (const char *, key, fetch->source->workload_key->labels) {
        const Texts names = query_label_names(&scratch, *key);
        FOR_EACH (const char *, name, names) {
            if (*label(series, *name) && !pod->labels)
                pod->labels = json_object();
            json_put_text(pod->labels, *key, label(series, *name));
        }
    }
    arena_free(&scratch);
}

typedef void SeriesCallback(void *context, const Series *series);

/* The steps are counted back from the period's last sample, so that they always include it. */
static bool ask_range(Fetch *fetch, Resource resource, const char *query, int64_t step,
                      SeriesCallback *take, Error *error) {
    Period period = fetch->usage->period;
    int64_t last = period.end - STEP_SECONDS;
    fetch->resource = resource;
    return !period_usage_is_of(fetch->usage, resource) ||
           prometheus_query(fetch->source->prometheus, query,
                            (QueryTimes){last - (last - period.start) / step * step, last, step},
                            (SeriesSink){take, fetch}, error);
}

static bool ask_state_metric(Fetch *fetch, const char *metric, const char *labels,
                             SeriesCallback *take, Error *error) {
    Period period = fetch->usage->period;
    const char *query = query_state_metric(fetch->scope, metric, labels,
                                           period.end - period.start + LOOKBACK_SECONDS);
    return prometheus_query(fetch->source->prometheus, query, (QueryTimes){.last = period.end},
                            (SeriesSink){take, fetch}, error);
}

static bool ask_usage(Fetch *fetch, Error *error) {
    QueryScope scope = fetch->scope;
    return ask_range(fetch, CPU, query_cpu(scope), STEP_SECONDS, take_usage, error) &&
           ask_range(fetch, MEMORY, query_memory(scope), STEP_SECONDS, take_usage, error);
}

static bool ask_kills_and_throttling(Fetch *fetch, Error *error) {
    QueryScope scope = fetch->scope;
    return ask_range(fetch, CPU, query_throttling(scope, fetch->source->throttle_threshold),
                     THROTTLING_STEP_SECONDS, take_kill_or_throttling, error) &&
           ask_range(fetch, MEMORY, query_oom_kills(scope), STEP_SECONDS, take_kill_or_throttling,
                     error) &&
           ask_range(fetch, MEMORY, query_past_oom_kills(scope), STEP_SECONDS, take_past_oom_kill,
                     error);
}

static bool ask_declared(Fetch *fetch, Error *error) {
    const char *labels = "pod, container, resource";
    return ask_state_metric(fetch, "kube_pod_container_resource_requests", labels, take_request,
                            error) &&
           ask_state_metric(fetch, "kube_pod_container_resource_limits", labels, take_limit, error);
}

static bool ask_owners(Fetch *fetch, Error *error) {
    static const struct {
        const char *kind, *metric, *label;
    } CONTROLLERS[] = {
        {"ReplicaSet", "kube_replicaset_owner", "replicaset"},
        {"Job", "kube_job_owner", "job_name"},
        {"ReplicationController", "kube_replicationcontroller_owner", "replicationcontroller"},
    };
    const char *owner = "owner_kind, owner_name, owner_is_controller";
    for (size_t i = 0; i < COUNT_OF(CONTROLLERS); i++) {
        fetch->controller_kind = CONTROLLERS[i].kind;
        fetch->controller_label = CONTROLLERS[i].label;
        if (!ask_state_metric(fetch, CONTROLLERS[i].metric,
                              arena_format(fetch->arena, "%s, %s", CONTROLLERS[i].label, owner),
                              take_controller_owner, error))
            return false;
    }
    return ask_state_metric(fetch, "kube_pod_owner", arena_format(fetch->arena, "pod, %s", owner),
                            take_pod_owner, error);
}

static bool ask_labels(Fetch *fetch, Error *error) {
    const Texts keys = fetch->source->workload_key->labels;
    Texts labels = {0};
    LIST_PUSH(fetch->arena, labels, "pod");
    FOR_EACH (const char *, key, keys) {
        const Texts names = query_label_names(fetch->arena, *key);
        FOR_EACH (const char *, name, names)
            LIST_PUSH(fetch->arena, labels, *name);
    }
    return !keys.count ||
           ask_state_metric(fetch, "kube_pod_labels", texts_join(fetch->arena, labels, ", "),
                            take_pod_labels, error);
}

static void complete_from_record(const Fetch *fetch, SampledPod *pod) {
    if (pod->owner && (pod->labels || !fetch->source->workload_key->labels.count))
        return;
    Query *row = db_query(fetch->source->db, SQL_RECORDED_POD,
                          BIND_TEXT(":namespace", pod->namespace), BIND_TEXT(":name", pod->name));
    while (query_next(row)) {
        json_t *metadata = row_json(row, "metadata");
        job_labels_unfold(metadata);
        if (!pod->owner)
            pod->owner = new_owner(fetch->arena, json_text_at(metadata, "owner", "kind"),
                                   json_text_at(metadata, "owner", "name"));
        if (!pod->labels)
            pod->labels = json_incref(json_at(metadata, "labels"));
        json_decref(metadata);
    }
}

/* The declared amounts are those of the pods that ran last. */
static void add_samples(Arena *arena, ResourceSamples *sum, const ResourceSamples *samples) {
    histogram_merge(&sum->histogram, arena, &samples->histogram);
    sum->troubled_at = MAX(sum->troubled_at, samples->troubled_at);
    sum->scarred_at = MAX(sum->scarred_at, samples->scarred_at);
    if (samples->last_at > sum->last_at) {
        sum->last_at = samples->last_at;
        sum->declared = samples->declared;
        sum->pods = 1;
    } else if (samples->last_at && samples->last_at == sum->last_at) {
        sum->declared.request = MAX(sum->declared.request, samples->declared.request);
        sum->declared.limit = MAX(sum->declared.limit, samples->declared.limit);
        sum->pods++;
    }
}

static void add_pod(const Fetch *fetch, Table *sums, const SampledPod *pod) {
    Arena *arena = fetch->arena;
    const UsageSource *source = fetch->source;
    const PodIdentity identity = {pod->namespace, pod->name, true, pod->owner, pod->labels};
    const Workload workload =
        workload_candidates(arena, source->workload_key, source->owners, &identity).items[0];
    FOR_EACH (ContainerSamples *, container, pod->containers) {
        void **slot = table_slot(sums, workload.namespace, workload.name, (*container)->name);
        ContainerSamples *sum = *slot;
        if (!sum) {
            sum = *slot = new_container(arena, (*container)->name);
            sum->workload = workload;
            LIST_PUSH(arena, fetch->usage->containers, sum);
        }
        sum->workload.is_guessed &= workload.is_guessed;
        FOR_EACH_RESOURCE (resource)
            add_samples(arena, &sum->of[resource], &(*container)->of[resource]);
    }
}

bool period_usage_fetch(const UsageSource *source, PeriodUsage *usage, Error *error) {
    Arena *arena = &usage->arena;
    Fetch fetch = {source, usage, arena, {arena, source->matchers}, {arena}};
    bool ok =
        ask_usage(&fetch, error) &&
        (!usage->samples || (ask_kills_and_throttling(&fetch, error) && ask_owners(&fetch, error) &&
                             ask_labels(&fetch, error) && ask_declared(&fetch, error)));
    Table sums = {arena};
    TABLE_FOR_EACH (entry, fetch.pods) {
        SampledPod *pod = entry->value;
        if (ok) {
            complete_from_record(&fetch, pod);
            add_pod(&fetch, &sums, pod);
        }
        json_decref(pod->labels);
    }
    table_free(&sums);
    table_free(&fetch.pods);
    return ok && db_check(source->db, error);
}
