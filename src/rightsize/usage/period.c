#include "rightsize/usage/period.h"

#include <math.h>

#include "base/text.h"
#include "rightsize/usage/queries.h"
#include "sql.h"

enum {
    THROTTLING_STEP_SECONDS = 300, /* it is an hour's rate, so finer steps would only cost more */
    LOOKBACK_SECONDS = 3600 + 300, /* how long after its pod's end a container may be reported */
};

typedef struct {
    const char *namespace, *name;
    const Owner *owner; /* NULL until something says */
    json_t *labels;     /* likewise; owned */
    LIST(Tally *) containers;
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
} Gathering;

static const char *label(const Series *series, const char *name) {
    return text_or(json_text_at(series->labels, name), "");
}

static SampledPod *find_pod(const Gathering *gathering, const Series *series) {
    return table_find(&gathering->pods, label(series, "namespace"), label(series, "pod"));
}

static Tally *find_container(const SampledPod *pod, const Series *series) {
    if (pod)
        FOR_EACH (Tally *, container, pod->containers)
            if (text_equal((*container)->container, label(series, "container")))
                return *container;
    return NULL;
}

static Tally *new_tally(Arena *arena, const char *container) {
    Tally *tally = ARENA_NEW(arena, Tally);
    tally->container = arena_copy(arena, container);
    FOR_EACH_RESOURCE (resource)
        tally->uses[resource].declared = (Amounts){UNSET, UNSET};
    return tally;
}

/* NULL if the series is not a container's. */
static Use *use_of(Gathering *gathering, const Series *series) {
    Arena *arena = gathering->arena;
    const char *namespace = label(series, "namespace"), *name = label(series, "pod");
    if (!*namespace || !*name || !*label(series, "container"))
        return NULL;
    SampledPod *pod = find_pod(gathering, series);
    if (!pod) {
        pod = *table_place(&gathering->pods, namespace, name) = ARENA_NEW(arena, SampledPod);
        *pod = (SampledPod){arena_copy(arena, namespace), arena_copy(arena, name)};
    }
    Tally *tally = find_container(pod, series);
    if (!tally) {
        tally = new_tally(arena, label(series, "container"));
        LIST_PUSH(arena, pod->containers, tally);
    }
    return &tally->uses[gathering->resource];
}

/* Rounds up, but not for the noise in a slope of 1.0000000001. UNSET for what is no amount. */
static int64_t amount_of(Resource resource, double value) {
    double amount = ceil((resource == CPU ? 1000 * value : value) - 1e-3);
    return amount >= 0 && amount <= (double)LARGEST_AMOUNT ? (int64_t)amount : UNSET;
}

static bool is_within(Period period, const Sample *sample) {
    return period.start <= sample->at && sample->at < period.end;
}

static void take_usage(void *context, const Series *series) {
    Gathering *gathering = context;
    PeriodUsage *usage = gathering->usage;
    /* A container that holds no memory has ended. */
    int64_t least = gathering->resource == MEMORY;
    Use *use = use_of(gathering, series);
    FOR_EACH (const Sample, sample, series->samples) {
        int64_t amount = amount_of(gathering->resource, sample->value);
        if (use && amount >= least && is_within(usage->period, sample)) {
            histogram_add(&use->histogram, gathering->arena, amount, 1);
            use->last_at = MAX(use->last_at, sample->at);
            usage->samples++;
            const int64_t step = (sample->at - usage->period.start) / STEP_SECONDS;
            usage->has_samples_at[gathering->resource][step] = true;
        }
    }
}

static int64_t last_occurrence(const Gathering *gathering, const Series *series) {
    int64_t last = 0;
    FOR_EACH (const Sample, sample, series->samples)
        if (isfinite(sample->value) && sample->value > 0 &&
            is_within(gathering->usage->period, sample))
            last = MAX(last, sample->at);
    return last;
}

static void take_trouble(void *context, const Series *series) {
    Use *use = use_of(context, series);
    if (use)
        use->troubled_at = last_occurrence(context, series);
}

static void take_scar(void *context, const Series *series) {
    Use *use = use_of(context, series);
    if (use)
        use->scarred_at = last_occurrence(context, series);
}

static void take_declared(Gathering *gathering, const Series *series, bool is_limit) {
    Tally *tally = find_container(find_pod(gathering, series), series);
    FOR_EACH_RESOURCE (resource) {
        if (!tally || !series->samples.count ||
            !text_equal(label(series, "resource"), resource_name(resource)))
            continue;
        Amounts *declared = &tally->uses[resource].declared;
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
    Gathering *gathering = context;
    SampledPod *pod = find_pod(gathering, series);
    if (pod && !(pod->owner && *pod->owner->kind))
        pod->owner = owner_in(gathering->arena, series);
}

static void take_controller_owner(void *context, const Series *series) {
    Gathering *gathering = context;
    Arena *arena = gathering->arena;
    const Ownership ownership = {
        arena_copy(arena, label(series, "namespace")),
        {gathering->controller_kind, arena_copy(arena, label(series, gathering->controller_label))},
        *owner_in(arena, series)};
    if (!text_equal(label(series, "owner_is_controller"), "false") &&
        owners_learn(gathering->source->owners, ownership.namespace, ownership.controller,
                     ownership.owner))
        LIST_PUSH(arena, gathering->usage->ownerships, ownership);
}

static void take_pod_labels(void *context, const Series *series) {
    Gathering *gathering = context;
    SampledPod *pod = find_pod(gathering, series);
    if (!pod)
        return;
    Arena scratch = {0};
    FOR_EACH (const char *, key, gathering->source->keying->labels) {
        const Texts names = query_label_names(&scratch, *key);
        FOR_EACH (const char *, name, names) {
            if (*label(series, *name) && !pod->labels)
                pod->labels = json_object();
            json_put_text(pod->labels, *key, label(series, *name));
        }
    }
    arena_free(&scratch);
}

typedef void Taker(void *context, const Series *series);

/* The steps are counted back from the period's last sample, so that they always include it. */
static bool ask_range(Gathering *gathering, Resource resource, const char *query, int64_t step,
                      Taker *take, Error *error) {
    Period period = gathering->usage->period;
    int64_t last = period.end - STEP_SECONDS;
    gathering->resource = resource;
    return !period_usage_is_of(gathering->usage, resource) ||
           prometheus_query(gathering->source->prometheus, query,
                            (QueryTimes){last - (last - period.start) / step * step, last, step},
                            (SeriesSink){take, gathering}, error);
}

static bool ask_facts(Gathering *gathering, const char *metric, const char *labels, Taker *take,
                      Error *error) {
    Period period = gathering->usage->period;
    const char *query =
        query_facts(gathering->scope, metric, labels, period.end - period.start + LOOKBACK_SECONDS);
    return prometheus_query(gathering->source->prometheus, query, (QueryTimes){.last = period.end},
                            (SeriesSink){take, gathering}, error);
}

static bool ask_usage(Gathering *gathering, Error *error) {
    QueryScope scope = gathering->scope;
    return ask_range(gathering, CPU, query_cores(scope), STEP_SECONDS, take_usage, error) &&
           ask_range(gathering, MEMORY, query_bytes(scope), STEP_SECONDS, take_usage, error);
}

static bool ask_troubles(Gathering *gathering, Error *error) {
    QueryScope scope = gathering->scope;
    return ask_range(gathering, CPU, query_throttling(scope, gathering->source->throttle_threshold),
                     THROTTLING_STEP_SECONDS, take_trouble, error) &&
           ask_range(gathering, MEMORY, query_kills(scope), STEP_SECONDS, take_trouble, error) &&
           ask_range(gathering, MEMORY, query_scars(scope), STEP_SECONDS, take_scar, error);
}

static bool ask_declared(Gathering *gathering, Error *error) {
    const char *labels = "pod, container, resource";
    return ask_facts(gathering, "kube_pod_container_resource_requests", labels, take_request,
                     error) &&
           ask_facts(gathering, "kube_pod_container_resource_limits", labels, take_limit, error);
}

static bool ask_owners(Gathering *gathering, Error *error) {
    static const struct {
        const char *kind, *metric, *label;
    } CONTROLLERS[] = {
        {"ReplicaSet", "kube_replicaset_owner", "replicaset"},
        {"Job", "kube_job_owner", "job_name"},
        {"ReplicationController", "kube_replicationcontroller_owner", "replicationcontroller"},
    };
    const char *owner = "owner_kind, owner_name, owner_is_controller";
    for (size_t i = 0; i < COUNT_OF(CONTROLLERS); i++) {
        gathering->controller_kind = CONTROLLERS[i].kind;
        gathering->controller_label = CONTROLLERS[i].label;
        if (!ask_facts(gathering, CONTROLLERS[i].metric,
                       arena_format(gathering->arena, "%s, %s", CONTROLLERS[i].label, owner),
                       take_controller_owner, error))
            return false;
    }
    return ask_facts(gathering, "kube_pod_owner", arena_format(gathering->arena, "pod, %s", owner),
                     take_pod_owner, error);
}

static bool ask_labels(Gathering *gathering, Error *error) {
    const Texts keys = gathering->source->keying->labels;
    Texts labels = {0};
    LIST_PUSH(gathering->arena, labels, "pod");
    FOR_EACH (const char *, key, keys) {
        const Texts names = query_label_names(gathering->arena, *key);
        FOR_EACH (const char *, name, names)
            LIST_PUSH(gathering->arena, labels, *name);
    }
    return !keys.count ||
           ask_facts(gathering, "kube_pod_labels", texts_join(gathering->arena, labels, ", "),
                     take_pod_labels, error);
}

static void complete_from_record(const Gathering *gathering, SampledPod *pod) {
    if (pod->owner && (pod->labels || !gathering->source->keying->labels.count))
        return;
    Query *row = db_query(gathering->source->db, SQL_RECORDED_POD,
                          BIND_TEXT(":namespace", pod->namespace), BIND_TEXT(":name", pod->name));
    while (query_next(row)) {
        if (!pod->owner)
            pod->owner = new_owner(gathering->arena, row_text(row, "owner_kind"),
                                   row_text(row, "owner_name"));
        if (!pod->labels)
            pod->labels = row_json(row, "labels");
    }
}

/* The declared amounts are those of the pods that ran last. */
static void add_use(Arena *arena, Use *sum, const Use *use) {
    histogram_merge(&sum->histogram, arena, &use->histogram);
    sum->troubled_at = MAX(sum->troubled_at, use->troubled_at);
    sum->scarred_at = MAX(sum->scarred_at, use->scarred_at);
    if (use->last_at > sum->last_at) {
        sum->last_at = use->last_at;
        sum->declared = use->declared;
        sum->pods = 1;
    } else if (use->last_at && use->last_at == sum->last_at) {
        sum->declared.request = MAX(sum->declared.request, use->declared.request);
        sum->declared.limit = MAX(sum->declared.limit, use->declared.limit);
        sum->pods++;
    }
}

static void add_pod(const Gathering *gathering, Table *sums, const SampledPod *pod) {
    Arena *arena = gathering->arena;
    const UsageSource *source = gathering->source;
    const PodIdentity identity = {pod->namespace, pod->name, true, pod->owner, pod->labels};
    const Workload workload =
        workload_candidates(arena, source->keying, source->owners, &identity).items[0];
    FOR_EACH (Tally *, container, pod->containers) {
        void **place =
            table_place(sums, workload.namespace, workload.name, (*container)->container);
        Tally *sum = *place;
        if (!sum) {
            sum = *place = new_tally(arena, (*container)->container);
            sum->workload = workload;
            LIST_PUSH(arena, gathering->usage->tallies, sum);
        }
        sum->workload.is_guessed &= workload.is_guessed;
        FOR_EACH_RESOURCE (resource)
            add_use(arena, &sum->uses[resource], &(*container)->uses[resource]);
    }
}

bool period_usage_fetch(const UsageSource *source, PeriodUsage *usage, Error *error) {
    Arena *arena = &usage->arena;
    Gathering gathering = {source, usage, arena, {arena, source->matchers}, {arena}};
    bool ok =
        ask_usage(&gathering, error) &&
        (!usage->samples || (ask_troubles(&gathering, error) && ask_owners(&gathering, error) &&
                             ask_labels(&gathering, error) && ask_declared(&gathering, error)));
    Table sums = {arena};
    TABLE_FOR_EACH (entry, gathering.pods) {
        SampledPod *pod = entry->value;
        if (ok) {
            complete_from_record(&gathering, pod);
            add_pod(&gathering, &sums, pod);
        }
        json_decref(pod->labels);
    }
    table_free(&sums);
    table_free(&gathering.pods);
    return ok && db_check(source->db, error);
}
