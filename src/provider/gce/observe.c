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
} OpenWrite;

typedef struct {
    Gce *gce;
    Db *db;
    Inventory inventory;
    LIST(OpenWrite) open_writes;
    bool has_answer;          /* some call told whether a group exists */
    const char *list_failure; /* the first */
} Observer;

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

/* Runs before the groups are read, so that they reflect every operation that is found done. */
static void find_operations(Observer *observer) {
    Arena *arena = &observer->inventory.arena;
    for (Query *row = db_query(observer->db, SQL_GCE_WRITES_IN_DOUBT); query_next(row);)
        LIST_PUSH(
            arena, observer->open_writes,
            (OpenWrite){name_of_group(arena, row_text(row, "namespace"), row_text(row, "name")),
                        row_copy(row, "uid", arena), row_integer(row, "delta"),
                        row_integer(row, "size_after"), row_integer(row, "is_overdue")});
    FOR_EACH (OpenWrite, write, observer->open_writes)
        write->operation =
            operation_find(&observer->gce->compute, write->group, write->request_id, arena);
}

typedef LIST(ResourceName) Zones;

static void add_zone(Arena *arena, Zones *zones, ResourceName place) {
    FOR_EACH (const ResourceName, known, *zones)
        if (text_equal(known->project, place.project) && text_equal(known->zone, place.zone))
            return;
    LIST_PUSH(arena, *zones, name_beside(place, "instanceGroupManagers", NULL));
}

/* One that is malformed is left out here, and gets its fault when it is asked for by name. */
static void take_listed(Observer *observer, json_t *object, ResourceName place) {
    Inventory *inventory = &observer->inventory;
    Mig mig;
    Error error;
    if (!mig_read(object, place, &inventory->arena, &mig, &error))
        return;
    const Bounds *bounds = selection_find(&observer->gce->selection, mig.name);
    if (bounds && !inventory_find(inventory, mig.name))
        inventory_add(inventory, mig)->mig.bounds = *bounds;
}

static void list_groups(Observer *observer) {
    const Gce *gce = observer->gce;
    Arena *arena = &observer->inventory.arena;
    Zones zones = {0};
    Calls calls = {0};
    FOR_EACH (const char *, zone, gce->zones)
        add_zone(arena, &zones, (ResourceName){gce->selection.project, *zone});
    FOR_EACH (const SelectedGroup, named, gce->selection.named)
        add_zone(arena, &zones, named->group);
    FOR_EACH (const ResourceName, place, zones)
        LIST_PUSH(arena, calls, (Call){"GET", name_path(arena, *place), .items = "items"});
    compute_run_all(&gce->compute, calls.items, calls.count);
    FOR_EACH (Call, call, calls) {
        const ResourceName place = zones.items[call - calls.items];
        size_t i;
        json_t *object;
        json_array_foreach (call->reply, i, object)
            take_listed(observer, object, place);
        observer->has_answer |= call->reply != NULL;
        if (!call->reply && !observer->list_failure)
            observer->list_failure =
                arena_format(arena, "could not list the groups of %s: %s",
                             name_namespace(arena, place), call->error.message);
        json_decref(call->reply);
    }
}

static void take_unlisted(Observer *observer, InventoryGroup *group, Call *call) {
    Arena *arena = &observer->inventory.arena;
    Mig *expected = &group->mig, found;
    /* A project's number would work in calls, but no node's provider ID would match it. */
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
    observer->has_answer |= call->reply || group->is_missing;
    json_decref(call->reply);
}

static void request_group(Observer *observer, Calls *calls, ResourceName name) {
    Inventory *inventory = &observer->inventory;
    const Bounds *bounds = selection_find(&observer->gce->selection, name);
    if (!bounds || inventory_find(inventory, name))
        return;
    inventory_add(inventory, (Mig){name, .bounds = *bounds});
    LIST_PUSH(&inventory->arena, *calls, (Call){"GET", name_path(&inventory->arena, name)});
}

/* Only a 404 proves that a group has gone. A list may have failed, or shifted between its pages. */
static void get_unlisted_groups(Observer *observer) {
    Inventory *inventory = &observer->inventory;
    size_t listed = inventory->groups.count;
    Calls calls = {0};
    FOR_EACH (const SelectedGroup, named, observer->gce->selection.named)
        request_group(observer, &calls, named->group);
    for (Query *row = db_query(observer->db, SQL_GCE_STORED_GROUPS); query_next(row);)
        request_group(
            observer, &calls,
            name_of_group(&inventory->arena, row_text(row, "namespace"), row_text(row, "name")));
    compute_run_all(&observer->gce->compute, calls.items, calls.count);
    for (size_t i = 0; i < calls.count; i++)
        take_unlisted(observer, inventory->groups.items[listed + i], &calls.items[i]);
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

static void list_instances(Observer *observer) {
    Inventory *inventory = &observer->inventory;
    Arena *arena = &inventory->arena;
    Calls calls = {0};
    LIST(InventoryGroup *) groups = {0};
    FOR_EACH (InventoryGroup *, group, inventory->groups) {
        if ((*group)->unreadable)
            continue;
        LIST_PUSH(arena, groups, *group);
        LIST_PUSH(arena, calls, gce_instances_call(arena, (*group)->mig.name));
    }
    compute_run_all(&observer->gce->compute, calls.items, calls.count);
    for (size_t i = 0; i < calls.count; i++) {
        InventoryGroup *group = groups.items[i];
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

/* A decision is settled only when its group could be read. Until then its nodes count as
 * upcoming, so that no other group is asked for the same pods. */
static void attach_operation(Observer *observer, const OpenWrite *write) {
    static const char *const STATES[] = {[OPERATION_UNKNOWN] = "unknown",
                                         [OPERATION_RUNNING] = "running",
                                         [OPERATION_DONE] = "done",
                                         [OPERATION_FAILED] = "failed"};
    InventoryGroup *group = inventory_find(&observer->inventory, write->group);
    if (!group || group->is_missing)
        return;
    const Operation operation = group->unreadable
                                    ? (Operation){OPERATION_UNKNOWN, .detail = group->unreadable}
                                    : write->operation;
    /* Listing operations may be forbidden, so reaching the requested size also settles it. */
    bool size_matches =
        !group->unreadable && write->delta && mig_target_size(&group->mig) == write->size_after;
    if (operation.state == OPERATION_ABSENT ||
        (operation.state == OPERATION_UNKNOWN && size_matches))
        return;
    /* At the deadline the size settles it, except for a deletion that is still running.
     */
    if (write->is_overdue && !group->unreadable &&
        (operation.state == OPERATION_UNKNOWN ||
         (operation.state == OPERATION_RUNNING && write->delta >= 0)))
        return;
    json_put_new(group->operations, write->request_id,
                 json_pack("{ss so ss* ss*}", "state", STATES[operation.state], "detail",
                           json_text(operation.detail), "error_class", operation.error_class,
                           "error_code", operation.error_code));
    if (operation.state == OPERATION_RUNNING || operation.state == OPERATION_UNKNOWN) {
        group->pending = operation.detail;
        if (write->delta > 0)
            group->pending_size = MAX(group->pending_size, write->size_after);
    }
}

static bool observe_groups(Observer *observer, Reader *reader, Error *error) {
    Gce *gce = observer->gce;
    if (!credentials_token(gce->compute.credentials, error) || !find_zones(gce, error) ||
        !gce_select_own_groups(gce, reader_staging(reader), error))
        return false;
    find_operations(observer);
    list_groups(observer);
    get_unlisted_groups(observer);
    if (observer->list_failure && !observer->has_answer)
        return error_failed(error, "%s", observer->list_failure);
    if (observer->list_failure)
        log_warning("%s; going on with the groups that are known", observer->list_failure);
    list_instances(observer);
    gce_offer_groups(gce, &observer->inventory);
    gce_fetch_templates(&gce->compute, &observer->inventory, reader);
    FOR_EACH (const OpenWrite, write, observer->open_writes)
        attach_operation(observer, write);
    /* A discovered group that was deleted is not a fault. Without bounds, it is not staged. */
    FOR_EACH (InventoryGroup *, group, observer->inventory.groups)
        if ((*group)->is_missing && !selection_names(&gce->selection, (*group)->mig.name))
            (*group)->mig.bounds = (Bounds){0};
    return inventory_stage(&observer->inventory, reader_staging(reader), reader_now(reader), error);
}

bool gce_observe(Provider *provider, Reader *reader, Error *error) {
    if (!reader_finish(reader, error))
        return false;
    Observer observer = {(Gce *)provider, reader_staging(reader)->db, inventory_make()};
    bool ok = observe_groups(&observer, reader, error);
    inventory_free(&observer.inventory);
    return ok;
}
