/* Reads the groups from the Compute API: a list for each zone, and a list of each group's
 * instances. A group that cannot be read gets a fault, and stops no other. */
#include "base/log.h"
#include "base/text.h"
#include "provider/gce/gce.h"
#include "provider/gce/operation.h"
#include "sql.h"

/* A write of an earlier pass whose decision has no outcome. */
typedef struct {
    ResourceName group;
    const char *request_id;
    int64_t delta, size_after;
    bool is_overdue; /* the pass before was already past its deadline */
    Operation operation;
} Doubt;

typedef struct {
    Gce *gce;
    Db *db;
    Inventory inventory;
    LIST(Doubt) doubts;
    bool has_answer;          /* some call told whether a group exists */
    const char *list_failure; /* the first */
} Survey;

static bool ask_unless_known(Gce *gce, const char *key, const char **value, Error *error) {
    if (*value)
        return true;
    const char *answer =
        credentials_ask_metadata(gce->compute.credentials, key, &gce->arena, error);
    if (!answer)
        return error_wrap(error, "discovery needs project-id and local-zone in --cloud-config");
    /* A zone comes as projects/NUMBER/zones/ZONE. */
    const ResourceName name = name_parse(&gce->arena, answer);
    *value = text_or(name.zone, name.name);
    return *value || error_failed(error, "the metadata server's %s is empty", key);
}

static bool find_zones(Gce *gce, Error *error) {
    Selection *selection = &gce->selection;
    Arena *arena = &gce->arena;
    if (!selection->prefixes.count || gce->zones.count)
        return true;
    if (!ask_unless_known(gce, "project/project-id", &selection->project, error) ||
        !ask_unless_known(gce, "instance/zone", &selection->zone, error))
        return false;
    if (!selection->is_regional) {
        LIST_PUSH(arena, gce->zones, selection->zone);
        return true;
    }
    const ResourceName region = {selection->project, .region = selection_region(selection, arena)};
    Call call = {"GET", arena_format(arena, "%s?fields=zones", name_path(arena, region))};
    if (!compute_run(&gce->compute, &call))
        return error_failed(error, "could not get the zones of %s: %s", region.region,
                            call.error.message);
    const Texts urls = json_to_texts(arena, json_at(call.reply, "zones"));
    FOR_EACH (const char *, url, urls) {
        const char *zone = name_parse(arena, *url).zone;
        if (zone)
            LIST_PUSH(arena, gce->zones, zone);
    }
    json_decref(call.reply);
    return true;
}

/* This comes before the groups are read, so that they show whatever is found to be done. */
static void find_operations(Survey *survey) {
    Arena *arena = &survey->inventory.arena;
    for (Query *row = db_query(survey->db, SQL_GCE_WRITES_IN_DOUBT); query_next(row);)
        LIST_PUSH(arena, survey->doubts,
                  (Doubt){name_of_group(arena, row_text(row, "namespace"), row_text(row, "name")),
                          row_copy(row, "uid", arena), row_integer(row, "delta"),
                          row_integer(row, "size_after"), row_integer(row, "is_overdue")});
    FOR_EACH (Doubt, doubt, survey->doubts)
        doubt->operation =
            operation_find(&survey->gce->compute, doubt->group, doubt->request_id, arena);
}

typedef LIST(ResourceName) Places;

static void add_place(Arena *arena, Places *places, ResourceName place) {
    FOR_EACH (const ResourceName, known, *places)
        if (text_equal(known->project, place.project) && text_equal(known->zone, place.zone))
            return;
    LIST_PUSH(arena, *places, name_beside(place, "instanceGroupManagers", NULL));
}

/* One that is malformed is left out here, and gets its fault when it is asked for by name. */
static void take_listed(Survey *survey, json_t *object, ResourceName place) {
    Inventory *inventory = &survey->inventory;
    Mig mig;
    Error error;
    if (!mig_read(object, place, &inventory->arena, &mig, &error))
        return;
    const Bounds *bounds = selection_find(&survey->gce->selection, mig.name);
    if (bounds && !inventory_find(inventory, mig.name))
        inventory_add(inventory, mig)->mig.bounds = *bounds;
}

static void list_groups(Survey *survey) {
    const Gce *gce = survey->gce;
    Arena *arena = &survey->inventory.arena;
    Places places = {0};
    Calls calls = {0};
    FOR_EACH (const char *, zone, gce->zones)
        add_place(arena, &places, (ResourceName){gce->selection.project, *zone});
    FOR_EACH (const Choice, named, gce->selection.named)
        add_place(arena, &places, named->group);
    FOR_EACH (const ResourceName, place, places)
        LIST_PUSH(arena, calls, (Call){"GET", name_path(arena, *place), .items = "items"});
    compute_run_all(&gce->compute, calls.items, calls.count);
    FOR_EACH (Call, call, calls) {
        const ResourceName place = places.items[call - calls.items];
        size_t i;
        json_t *object;
        json_array_foreach (call->reply, i, object)
            take_listed(survey, object, place);
        survey->has_answer |= call->reply != NULL;
        if (!call->reply && !survey->list_failure)
            survey->list_failure = arena_format(arena, "could not list the groups of %s: %s",
                                                name_namespace(arena, place), call->error.message);
        json_decref(call->reply);
    }
}

static void take_straggler(Survey *survey, Holding *group, Call *call) {
    Arena *arena = &survey->inventory.arena;
    Mig *expected = &group->mig, found;
    /* A project's number would serve for calls, but no node's provider ID would match it. */
    if (call->reply && mig_read(call->reply, expected->name, arena, &found, &call->error) &&
        (text_equal(found.name.project, expected->name.project) ||
         error_input(&call->error, "its project should be given by its ID, %s",
                     found.name.project))) {
        found.name = expected->name;
        found.bounds = expected->bounds;
        *expected = found;
    } else {
        group->is_missing = call->status == HTTP_NOT_FOUND;
        group->unreadable = arena_format(arena, "could not get the group: %s", call->error.message);
    }
    survey->has_answer |= call->reply || group->is_missing;
    json_decref(call->reply);
}

static void expect(Survey *survey, Calls *calls, ResourceName name) {
    Inventory *inventory = &survey->inventory;
    const Bounds *bounds = selection_find(&survey->gce->selection, name);
    if (!bounds || inventory_find(inventory, name))
        return;
    inventory_add(inventory, (Mig){name, .bounds = *bounds});
    LIST_PUSH(&inventory->arena, *calls, (Call){"GET", name_path(&inventory->arena, name)});
}

/* Only a 404 proves that a group has gone. A list may have failed, or shifted between its pages. */
static void get_stragglers(Survey *survey) {
    Inventory *inventory = &survey->inventory;
    size_t listed = inventory->groups.count;
    Calls calls = {0};
    FOR_EACH (const Choice, named, survey->gce->selection.named)
        expect(survey, &calls, named->group);
    for (Query *row = db_query(survey->db, SQL_GCE_STORED_GROUPS); query_next(row);)
        expect(survey, &calls,
               name_of_group(&inventory->arena, row_text(row, "namespace"), row_text(row, "name")));
    compute_run_all(&survey->gce->compute, calls.items, calls.count);
    for (size_t i = 0; i < calls.count; i++)
        take_straggler(survey, inventory->groups.items[listed + i], &calls.items[i]);
}

Call gce_instances_call(Arena *arena, ResourceName group) {
    return (Call){"POST", arena_format(arena, "%s/listManagedInstances", name_path(arena, group)),
                  .items = "managedInstances"};
}

/* A page may repeat an instance of the page before, if the group changed in between. */
static bool has_repeats(ManagedInstances instances) {
    json_t *names = json_object();
    FOR_EACH (const ManagedInstance, instance, instances)
        json_put_flag(names, instance->name.name, true);
    bool repeats = json_object_size(names) != instances.count;
    json_decref(names);
    return repeats;
}

static void list_instances(Survey *survey) {
    Inventory *inventory = &survey->inventory;
    Arena *arena = &inventory->arena;
    Calls calls = {0};
    LIST(Holding *) groups = {0};
    FOR_EACH (Holding *, group, inventory->groups) {
        if ((*group)->unreadable)
            continue;
        LIST_PUSH(arena, groups, *group);
        LIST_PUSH(arena, calls, gce_instances_call(arena, (*group)->mig.name));
    }
    compute_run_all(&survey->gce->compute, calls.items, calls.count);
    for (size_t i = 0; i < calls.count; i++) {
        Holding *group = groups.items[i];
        Call *call = &calls.items[i];
        if (!call->reply ||
            !managed_instances_read(call->reply, arena, &group->instances, &call->error))
            group->unreadable =
                arena_format(arena, "could not list its instances: %s", call->error.message);
        else if (has_repeats(group->instances))
            group->unreadable = "its instances changed while they were being listed";
        json_decref(call->reply);
    }
}

/* A decision is settled only beside a fresh view of its group. Until then its nodes count as
 * coming, so that no other group is asked for the same pods. */
static void attach_operation(Survey *survey, const Doubt *doubt) {
    static const char *const STATES[] = {[OPERATION_UNKNOWN] = "unknown",
                                         [OPERATION_RUNNING] = "running",
                                         [OPERATION_DONE] = "done",
                                         [OPERATION_FAILED] = "failed"};
    Holding *group = inventory_find(&survey->inventory, doubt->group);
    if (!group || group->is_missing)
        return;
    const Operation operation = group->unreadable
                                    ? (Operation){OPERATION_UNKNOWN, .detail = group->unreadable}
                                    : doubt->operation;
    /* Google may refuse for good to list operations, so the size that was asked for serves too. */
    bool shows =
        !group->unreadable && doubt->delta && mig_target_size(&group->mig) == doubt->size_after;
    if (operation.state == OPERATION_ABSENT || (operation.state == OPERATION_UNKNOWN && shows))
        return;
    /* At the deadline the size decides. But a deletion that still runs may yet take its instance.
     */
    if (doubt->is_overdue && !group->unreadable &&
        (operation.state == OPERATION_UNKNOWN ||
         (operation.state == OPERATION_RUNNING && doubt->delta >= 0)))
        return;
    json_put_new(group->operations, doubt->request_id,
                 json_pack("{ss so}", "state", STATES[operation.state], "detail",
                           json_text(operation.detail)));
    if (operation.state == OPERATION_RUNNING || operation.state == OPERATION_UNKNOWN) {
        group->pending = operation.detail;
        if (doubt->delta > 0)
            group->promised_size = MAX(group->promised_size, doubt->size_after);
    }
}

static bool survey_groups(Survey *survey, Reader *reader, Error *error) {
    Gce *gce = survey->gce;
    if (!credentials_token(gce->compute.credentials, error) || !find_zones(gce, error) ||
        !gce_select_own_groups(gce, reader_staging(reader), error))
        return false;
    find_operations(survey);
    list_groups(survey);
    get_stragglers(survey);
    if (survey->list_failure && !survey->has_answer)
        return error_failed(error, "%s", survey->list_failure);
    if (survey->list_failure)
        log_warning("%s; going on with the groups that are known", survey->list_failure);
    list_instances(survey);
    gce_offer_groups(gce, &survey->inventory);
    gce_fetch_blueprints(&gce->compute, &survey->inventory, reader);
    FOR_EACH (const Doubt, doubt, survey->doubts)
        attach_operation(survey, doubt);
    /* A discovered group that has gone is no fault. Without bounds, it is not staged. */
    FOR_EACH (Holding *, group, survey->inventory.groups)
        if ((*group)->is_missing && !selection_names(&gce->selection, (*group)->mig.name))
            (*group)->mig.bounds = (Bounds){0};
    return inventory_stage(&survey->inventory, reader_staging(reader), reader_now(reader), error);
}

bool gce_observe(Provider *provider, Reader *reader, Error *error) {
    if (!reader_finish(reader, error))
        return false;
    Survey survey = {(Gce *)provider, reader_staging(reader)->db, inventory_make()};
    bool ok = survey_groups(&survey, reader, error);
    inventory_free(&survey.inventory);
    return ok;
}
