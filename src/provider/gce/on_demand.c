/* Offers, creates and deletes the groups of the catalogue.
 *
 * A group's name follows from its row, so a create that is repeated makes no second group, and a
 * pass finds every group of its catalogue by name. One whose row was removed is found in the
 * record.
 */
#include "base/text.h"
#include "model/reasons.h"
#include "provider/gce/gce.h"
#include "provider/gce/operation.h"
#include "sql.h"

static void select_own(Gce *gce, Arena *arena, SelectedGroup selected) {
    selected.is_own = true;
    if (!selection_names(&gce->selection, selected.group))
        LIST_PUSH(arena, gce->selection.named, selected);
}

bool gce_select_own_groups(Gce *gce, Staging *staging, Error *error) {
    Arena *arena = &staging->arena;
    Selection *selection = &gce->selection;
    selection->named = (SelectedGroups){0};
    FOR_EACH (const SelectedGroup, selected, gce->named_by_flags)
        LIST_PUSH(arena, selection->named, *selected);
    const char *project =
        text_or(selection->project,
                selection->named.count ? selection->named.items[0].group.project : NULL);
    FOR_EACH (const Offer, offer, gce->base.catalogue) {
        ResourceName template = name_parse(arena, offer->template);
        template.project = text_or(template.project, project);
        template.collection = "instanceTemplates";
        if (!template.project)
            return error_input(error,
                               "--machine-catalogue: %s: give its template as a URL, since nothing "
                               "else names the project",
                               offer->type);
        const ResourceName group = {template.project, offer->zone,
                                    .collection = "instanceGroupManagers",
                                    .name = offer->group_name};
        select_own(gce, arena, (SelectedGroup){group, {0, offer->max_size}, template});
    }
    for (Query *row = db_query(staging->db, SQL_GCE_STORED_OWN_GROUPS); query_next(row);)
        select_own(gce, arena,
                   (SelectedGroup){name_of_group(arena, row_text(row, "namespace"),
                                                 row_copy(row, "name", arena)),
                                   {0, row_integer(row, "max_size")}});
    return true;
}

void gce_offer_groups(const Gce *gce, Inventory *inventory) {
    FOR_EACH (const SelectedGroup, selected, gce->selection.named) {
        InventoryGroup *group =
            selected->is_own ? inventory_find(inventory, selected->group) : NULL;
        if (!group || !group->is_missing)
            continue;
        group->mig =
            (Mig){selected->group, selected->template,
                  selected->template.name ? selected->bounds : (Bounds){0},
                  .description = mig_own_description(&inventory->arena, selected->group.name)};
        group->is_candidate = true;
        group->is_missing = false;
        group->unreadable = NULL;
    }
}

Outcome gce_create_group(Provider *provider, const Order *order, Arena *arena) {
    const Gce *gce = (Gce *)provider;
    const GroupObject *planned = &order->group->object;
    const ResourceName name = name_of_group(arena, planned->namespace, planned->name);
    json_t *spec = json_loads(planned->spec, 0, NULL);
    const char *template =
        arena_format(arena, COMPUTE_URL "%s", json_text_at(spec, "machine_spec"));
    const Write write = {order->decision_uid,
                         order->action_log,
                         "insert",
                         name.name,
                         name_beside(name, name.collection, NULL),
                         "POST",
                         .body = json_pack("{ss ss ss ss si}", "name", name.name,
                                           "baseInstanceName", name.name, "description",
                                           mig_own_description(arena, name.name),
                                           "instanceTemplate", template, "targetSize", 0)};
    Outcome outcome = operation_perform(&gce->compute, &write, gce->operation_wait_seconds, arena);
    json_decref(write.body);
    json_decref(spec);

    Call call = {"GET", name_path(arena, name)};
    if (outcome.state == OUTCOME_DONE && compute_run(&gce->compute, &call)) {
        GroupObject *created = ARENA_NEW(arena, GroupObject);
        *created = *planned;
        created->uid = arena_copy(arena, json_text_at(call.reply, "id"));
        outcome.created = created;
        json_decref(call.reply);
    }
    return outcome;
}
