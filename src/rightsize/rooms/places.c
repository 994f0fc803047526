#include "rightsize/rooms/places.h"

#include "base/text.h"
#include "sql.h"

Needs place_needs(Symbols *symbols, const json_t *spec) {
    Needs needs = {0};
    needs_read_node_constraints(&needs, symbols, spec);
    const char *name;
    const json_t *amount;
    json_object_foreach (json_at(spec, "requests"), name, amount)
        if (!text_equal(name, "cpu") && !text_equal(name, "memory"))
            LIST_PUSH(symbols->arena, needs.requests,
                      (Request){symbols_intern(symbols, name), json_integer_value(amount)});
    return needs;
}

static bool offers(const Place *place, const Request *request) {
    FOR_EACH (const Request, device, place->devices)
        if (device->resource == request->resource)
            return device->amount >= request->amount;
    /* Few templates declare it, and every node has some. */
    return text_equal(request->resource->text, "ephemeral-storage");
}

bool place_suits(const Place *place, const Needs *needs) {
    FOR_EACH (const Request, request, needs->requests)
        if (!offers(place, request))
            return false;
    FOR_EACH (const Taint, taint, place->node.taints)
        if (taint_repels(taint, &needs->tolerations))
            return false;
    return needs_accept_node(needs, &place->node);
}

static const Symbol *intern(Rooms *rooms, const char *text) {
    return symbols_intern(&rooms->symbols, text);
}

static Place *add_place(Rooms *rooms, const char *node_name, const char *description) {
    Place *place = ARENA_NEW(&rooms->arena, Place);
    *place = (Place){description, .copies = 1, .node = {.name = intern(rooms, node_name)}};
    LIST_PUSH(&rooms->arena, rooms->places, place);
    return place;
}

static void set_offer(Rooms *rooms, Place *place, const char *name, int64_t amount) {
    if (text_equal(name, "cpu") || text_equal(name, "memory")) {
        place->allocatable[resource_named(name)] = MIN(amount, LARGEST_AMOUNT);
        return;
    }
    const Request offer = {intern(rooms, name), amount};
    FOR_EACH (Request, device, place->devices) {
        if (device->resource == offer.resource) {
            *device = offer;
            return;
        }
    }
    LIST_PUSH(&rooms->arena, place->devices, offer);
}

static void add_template_field(Rooms *rooms, Place *place, Query *row) {
    Arena scratch = {0};
    const TextPair field = text_cut(&scratch, row_text(row, "field"), ':');
    if (text_equal(field.before, "label")) {
        labels_add(&rooms->arena, &place->node.labels,
                   (Label){intern(rooms, field.after), intern(rooms, row_text(row, "value")),
                           .is_all_or_none = !row_integer(row, "is_zone")});
    } else if (text_equal(field.before, "taint")) {
        LIST_PUSH(&rooms->arena, place->node.taints,
                  taint_from_template(&rooms->symbols, field.after, row_text(row, "value")));
    } else {
        set_offer(rooms, place, text_or(field.after, field.before), row_integer(row, "value"));
    }
    arena_free(&scratch);
}

static void load_templates(Rooms *rooms, Db *db) {
    for (Query *row = db_query(db, SQL_ROOM_TEMPLATES); query_next(row);) {
        const char *group = row_text(row, "node_group");
        Place *place = table_find(&rooms->templates, group);
        if (!place) {
            place = *table_place(&rooms->templates, group) = add_place(
                rooms, "(a new node)", arena_format(&rooms->arena, "a node of %s", group));
            place->is_new = true;
            place->copies = MIN(row_integer(row, "copies"), INT32_MAX);
            labels_add(&rooms->arena, &place->node.labels,
                       (Label){intern(rooms, HOSTNAME_LABEL), place->node.name});
        }
        add_template_field(rooms, place, row);
    }
}

static void add_node(void *context, const Observation *object) {
    Rooms *rooms = context;
    if (object->deleting_at)
        return;
    Place *place = *table_place(&rooms->nodes, object->name) =
        add_place(rooms, object->name, arena_format(&rooms->arena, "the node %s", object->name));
    place->node.labels = labels_from_json(&rooms->symbols, json_at(object->metadata, "labels"));
    place->node.taints = taints_from_json(&rooms->symbols, json_at(object->spec, "taints"));
    if (json_true_at(object->spec, "unschedulable"))
        LIST_PUSH(&rooms->arena, place->node.taints,
                  taint_no_schedule(&rooms->symbols, CORDON_TAINT));
    const char *name;
    const json_t *item;
    json_object_foreach (json_at(object->status, "allocatable"), name, item)
        set_offer(rooms, place, name, json_integer_value(json_array_get(item, 0)));
}

static void add_daemonset(void *context, const Observation *object) {
    Rooms *rooms = context;
    const Needs needs = place_needs(&rooms->symbols, object->spec);
    int64_t requests[RESOURCES];
    FOR_EACH_RESOURCE (resource)
        requests[resource] = json_integer_at(object->spec, "requests", resource_name(resource));
    FOR_EACH (Place *, each, rooms->places) {
        Place *place = *each;
        bool runs_there = !object->deleting_at && place_suits(place, &needs);
        FOR_EACH_RESOURCE (resource)
            runs_there &=
                requests[resource] <= place->allocatable[resource] - place->for_daemons[resource];
        FOR_EACH_RESOURCE (resource)
            place->for_daemons[resource] += runs_there ? requests[resource] : 0;
    }
}

static void load_taken(const Table *places, Query *row) {
    while (query_next(row)) {
        Place *place = table_find(places, row_text(row, "name"));
        FOR_EACH_RESOURCE (resource)
            if (place)
                place->for_pods[resource] = row_integer(row, resource_name(resource));
    }
}

Rooms *rooms_load(ObjectSource source, Db *db) {
    Rooms *rooms = memory_zeroed(sizeof *rooms);
    rooms->symbols.arena = rooms->templates.arena = rooms->nodes.arena = rooms->volumes.arena =
        rooms->classes.arena = rooms->claims.arena = &rooms->arena;
    if (db)
        load_templates(rooms, db);
    objects_visit(source, "node", add_node, rooms);
    objects_visit(source, "daemonset", add_daemonset, rooms);
    volumes_load(rooms, source);
    rooms->knows_pods = db != NULL;
    if (db) {
        load_taken(&rooms->templates, db_query(db, SQL_ROOM_TAKEN_ON_TEMPLATES));
        load_taken(&rooms->nodes, db_query(db, SQL_ROOM_TAKEN_ON_NODES));
    }
    return rooms;
}

void rooms_free(Rooms *rooms) {
    if (!rooms)
        return;
    symbols_free(&rooms->symbols);
    table_free(&rooms->templates);
    table_free(&rooms->nodes);
    table_free(&rooms->volumes);
    table_free(&rooms->classes);
    table_free(&rooms->claims);
    arena_free(&rooms->arena);
    free(rooms);
}

bool rooms_are_known(const Rooms *rooms) {
    return rooms->places.count > 0;
}
