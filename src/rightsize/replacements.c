#include "rightsize/replacements.h"

#include "model/sizing_marks.h"
#include "rightsize/classes.h"
#include "rightsize/sizing.h"
#include "sql.h"
#include "store/documents.h"
#include "store/findings.h"

/* A pass cannot see which namespaces the webhook is called for. The shipped label tells, if any
 * namespace bears it. Otherwise a raise is expected everywhere, and a decrease only where the
 * webhook has been seen at work, since either mistake then keeps a node and strands no pod. */
typedef enum {
    REACH_UNKNOWN,
    REACH_IN,
    REACH_OUT,
} Reach;

typedef struct {
    Db *db;
    Sizer sizer; /* zeroed if no pod is being changed */
    bool goes_by_label;
} Forecast;

#define BIND_OPT_IN                                                                                \
    BIND_TEXT(":path", "$.labels.\"" OPT_IN_LABEL "\""), BIND_TEXT(":value", OPT_IN_VALUE)

static Reach reach_of(const Forecast *forecast, const char *namespace) {
    if (!forecast->sizer.policy)
        return REACH_OUT;
    const Binding *name = BIND_TEXT(":namespace", namespace);
    if (forecast->goes_by_label)
        return db_integer(forecast->db, SQL_HAS_OPTED_IN, name, BIND_OPT_IN) ? REACH_IN : REACH_OUT;
    return db_integer(forecast->db, SQL_HAS_ADMISSIONS, name) ? REACH_IN : REACH_UNKNOWN;
}

static int64_t expected_peak(const SizedPod *pod, Resource resource, Reach reach) {
    int64_t declared = pod_declared_peak(pod, resource, REQUEST);
    int64_t sized = pod_sized_peak(pod, resource, REQUEST);
    return reach == REACH_IN ? sized : reach == REACH_OUT ? declared : MAX(declared, sized);
}

static bool is_touched(const SizedPod *pod) {
    FOR_EACH (const Container, container, pod->containers)
        if (container_changes(container))
            return true;
    return pod->was_sized;
}

static void forecast_class(void *context, PodClassView *class) {
    const Forecast *forecast = context;
    SizedPod *pod = &class->pod;
    if (!class->is_replaced)
        return;
    Changes changes =
        forecast->sizer.policy ? sizing_run(&forecast->sizer, class->arena, pod) : (Changes){0};
    if (!is_touched(pod))
        return;

    Reach reach = reach_of(forecast, pod->identity.namespace);
    json_t *finding = json_object();
    bool differs = false;
    FOR_EACH_RESOURCE (resource) {
        int64_t request = pod_footprint(pod, resource, expected_peak(pod, resource, reach));
        differs |= request != json_integer_at(class->request, resource_name(resource));
        json_put_integer(finding, resource_name(resource), request);
    }
    json_put_text(finding, "workload", changes.count ? changes.items[0].workload : NULL);
    if (differs)
        findings_state(forecast->db, class->object_id,
                       documents_intern_json(forecast->db, finding));
    else
        json_decref(finding);
}

void replacements_record(Db *db, int64_t run_id) {
    Arena arena = {0};
    SizingPolicy policy;
    findings_start(db);
    bool has_usage = classes_need_containers(db);
    if (has_usage && policy_in_force(db, &arena, &policy)) {
        Forecast forecast = {db, sizer_load(db, &policy),
                             db_integer(db, SQL_ANY_HAS_OPTED_IN, BIND_OPT_IN)};
        classes_visit(db, forecast_class, &forecast);
        sizer_free(&forecast.sizer);
    } else if (has_usage) {
        /* Pods that were sized before will come back as they were written. */
        classes_visit(db, forecast_class, &(Forecast){db});
    }
    findings_close(db, "replacement", run_id);
    arena_free(&arena);
}
