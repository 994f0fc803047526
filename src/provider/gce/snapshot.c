/* Reads groups, managed instances, instance templates and machine types as gcloud prints them, in
 * any order and from any number of files. */
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "provider/gce/gce.h"
#include "provider/gce/template.h"
#include "sql.h"

/* The most instances that Compute Engine allows a zonal group by default. */
enum {
    DEFAULT_MAX_SIZE = 1000
};

/* The project and zone of a group whose object gives none. */
static ResourceName default_location(const Selection *selection, const char *name) {
    FOR_EACH (const SelectedGroup, named, selection->named)
        if (text_equal(named->group.name, name))
            return named->group;
    return (ResourceName){selection->named.count ? selection->named.items[0].group.project
                                                 : selection->project};
}

static bool collect_group(Gce *gce, json_t *object, Error *error) {
    Inventory *inventory = &gce->snapshot;
    const ResourceName place = default_location(&gce->selection, json_text_at(object, "name"));
    Mig mig;
    if (!mig_read(object, place, &inventory->arena, &mig, error))
        return false;
    if (mig.is_regional) {
        log_warning("%s is skipped: it is regional, and only zonal groups can be scaled",
                    mig.name.name);
        return true;
    }
    if (!mig.name.project || !mig.name.zone)
        return error_input(error, "it has no selfLink to give its project and zone");
    const InventoryGroup *known = inventory_find(inventory, mig.name);
    if (!known)
        inventory_add(inventory, mig);
    return !known ||
           (mig_target_size(&known->mig) == mig_target_size(&mig) &&
            text_equal(known->mig.template.name, mig.template.name)) ||
           error_input(error, "it appears twice, and the two differ");
}

static bool collect_facts(Inventory *inventory, json_t *map, const char *collection, json_t *object,
                          json_t *(*read)(json_t *, Error *), Error *error) {
    Arena *arena = &inventory->arena;
    ResourceName name =
        name_parse(arena, text_or(json_text_at(object, "selfLink"), json_text_at(object, "name")));
    if (!name.name)
        return error_input(error, "it has no name");
    name.collection = collection;
    const char *path = name_path(arena, name);
    json_t *facts = read(object, error);
    bool ok = facts && (!json_at(map, path) || json_equal(json_at(map, path), facts) ||
                        error_input(error, "it appears twice, and the two differ"));
    json_put_new(map, path, facts);
    return ok;
}

static bool collect_instances(Gce *gce, json_t *object, Error *error) {
    if (!text_is_empty(json_text_at(object, "nextPageToken")))
        return error_input(error, "this is only one page of a list: it has nextPageToken");
    json_t *array = json_at(object, "managedInstances");
    if (array && !json_is_array(array))
        return error_input(error, "managedInstances should be a list");
    array = array ? json_incref(array) : json_pack("[O]", object);
    bool ok = managed_instances_read(array, &gce->snapshot.arena, &gce->snapshot_instances, error);
    json_decref(array);
    return ok;
}

/* A managed instance is the one thing that gcloud prints without a kind. */
bool gce_is_from_gcloud(const json_t *object) {
    const char *kind = json_text_at(object, "kind");
    return kind ? text_starts_with(kind, "compute#")
                : json_at(object, "instance") || json_at(object, "currentAction") ||
                      json_at(object, "managedInstances");
}

bool gce_collect(Provider *provider, json_t *object, Error *error) {
    Gce *gce = (Gce *)provider;
    Inventory *inventory = &gce->snapshot;
    const char *kind = arena_copy(&inventory->arena, json_text_at(object, "kind"));
    const char *name = arena_copy(&inventory->arena, json_text_at(object, "name"));
    bool ok = true;
    if (!kind || text_equal(kind, "compute#managedInstance"))
        ok = collect_instances(gce, object, error);
    else if (text_equal(kind, "compute#instanceGroupManager"))
        ok = collect_group(gce, object, error);
    else if (text_equal(kind, "compute#instanceTemplate"))
        ok = collect_facts(inventory, inventory->templates, "instanceTemplates", object,
                           template_read, error);
    else if (text_equal(kind, "compute#machineType"))
        ok = collect_facts(inventory, inventory->machine_types, "machineTypes", object,
                           machine_type_read, error);
    return ok || error_wrap(error, "%s %.63s", text_or(kind, "managed instance"),
                            text_or(name, "(no name)"));
}

static void select_groups(Gce *gce, bool takes_all) {
    const Selection *selection = &gce->selection;
    Inventory *inventory = &gce->snapshot;
    if (takes_all && inventory->groups.count)
        log_warning("neither --nodes nor --node-group-auto-discovery is given, so every group of "
                    "the snapshot may have from 0 to %d nodes",
                    DEFAULT_MAX_SIZE);
    FOR_EACH (const SelectedGroup, named, selection->named) {
        if (inventory_find(inventory, named->group))
            continue;
        InventoryGroup *group = inventory_add(inventory, (Mig){named->group});
        group->is_missing = true;
        group->unreadable = "the snapshot has no such group";
    }
    FOR_EACH (InventoryGroup *, group, inventory->groups) {
        const Bounds *bounds = selection_find(selection, (*group)->mig.name);
        (*group)->mig.bounds = bounds ? *bounds : (Bounds){0, takes_all ? DEFAULT_MAX_SIZE : 0};
    }
}

/* 0 if the instance cannot be the group's. The longer base name is the better match, as "web-big"
 * is for web-big-x7k2 beside "web", and of equal ones that with the instance's template. */
static size_t match(const Mig *mig, const ManagedInstance *instance) {
    const ResourceName *name = &instance->name;
    if (!mig->base_name || !text_starts_with(name->name, mig->base_name) ||
        name->name[strlen(mig->base_name)] != '-' ||
        (name->zone && !text_equal(name->zone, mig->name.zone)) ||
        (name->project && !text_equal(name->project, mig->name.project)))
        return 0;
    return 2 * strlen(mig->base_name) + text_equal(instance->template_name, mig->template.name);
}

/* Groups that match equally well all get a fault, since their instances cannot be told apart. */
static InventoryGroup *find_owner(Inventory *inventory, const ManagedInstance *instance) {
    size_t best = 1;
    FOR_EACH (InventoryGroup *, group, inventory->groups)
        best = MAX(best, match(&(*group)->mig, instance));
    InventoryGroup *owner = NULL;
    FOR_EACH (InventoryGroup *, group, inventory->groups) {
        if (match(&(*group)->mig, instance) != best)
            continue;
        if (owner)
            owner->unreadable = (*group)->unreadable =
                "another group has the same baseInstanceName, so a snapshot cannot tell their "
                "instances apart";
        owner = *group;
    }
    return owner;
}

static void join_instances(Gce *gce) {
    Inventory *inventory = &gce->snapshot;
    json_t *joined = json_object();
    const char *orphan = NULL;
    FOR_EACH (const ManagedInstance, instance, gce->snapshot_instances) {
        const char *path = name_path(&inventory->arena, instance->name);
        InventoryGroup *owner = json_at(joined, path) ? NULL : find_owner(inventory, instance);
        if (owner)
            LIST_PUSH(&inventory->arena, owner->instances, *instance);
        else if (!json_at(joined, path))
            orphan = instance->name.name;
        json_put_flag(joined, path, true);
    }
    json_decref(joined);
    if (orphan)
        log_warning("some instances, such as %s, match the baseInstanceName of no group", orphan);
}

/* If a group's instances were left out, its nodes still count towards it, but cannot be removed. */
static void join_nodes(Inventory *inventory, Db *db) {
    for (Query *row = db_query(db, SQL_GCE_STAGED_NODES); query_next(row);) {
        const Texts parts = text_split(&inventory->arena, row_text(row, "instance"), '/');
        if (parts.count != 4)
            continue;
        const ManagedInstance instance = {{parts.items[1], parts.items[2], .name = parts.items[3]}};
        InventoryGroup *owner = find_owner(inventory, &instance);
        if (owner && !owner->instances.count && mig_target_size(&owner->mig))
            json_array_append_new(owner->provider_keys, json_text(instance.name.name));
    }
}

/* A machine type is the same in every zone, an object without a selfLink has only its name, and a
 * group may give its template's project by number. */
static bool is_substitute(ResourceName name, ResourceName wanted) {
    return text_equal(name.name, wanted.name) &&
           (wanted.zone || !name.project ||
            (text_equal(name.region, wanted.region) &&
             text_to_integer(text_or(wanted.project, ""), &(int64_t){0})));
}

static void resolve(json_t *map, ResourceName wanted, Arena *arena) {
    const char *path = name_path(arena, wanted), *key;
    if (!wanted.name || json_at(map, path))
        return;
    json_t *facts, *found = NULL;
    json_object_foreach (map, key, facts)
        if (is_substitute(name_parse(arena, key), wanted))
            found = facts;
    json_put_new(map, path,
                 found ? json_incref(found)
                       : json_pack("{ss}", "problem", "it is not in the snapshot"));
}

bool gce_finish_snapshot(void *provider, Staging *staging, int64_t now, Error *error) {
    Gce *gce = provider;
    Inventory *inventory = &gce->snapshot;
    bool takes_all = !gce->selection.named.count && !gce->selection.prefixes.count;
    if (!gce_select_own_groups(gce, staging, error))
        return false;
    select_groups(gce, takes_all);
    gce_offer_groups(gce, inventory);
    join_instances(gce);
    join_nodes(inventory, staging->db);
    FOR_EACH (InventoryGroup *, group, inventory->groups) {
        const Mig *mig = &(*group)->mig;
        resolve(inventory->templates, mig->template, &inventory->arena);
        resolve(inventory->machine_types, inventory_machine_type(inventory, mig),
                &inventory->arena);
    }
    return inventory_stage(inventory, staging, now, error);
}
