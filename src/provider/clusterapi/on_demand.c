/* Offers, creates and deletes the groups of the catalogue.
 *
 * A group's name follows from its row, so a create that is repeated makes no second group. The
 * created object carries our annotation, so one that a crash leaves empty is found and deleted. */
#include <string.h>

#include "base/log.h"
#include "model/reasons.h"
#include "observe/ingest.h"
#include "provider/clusterapi/clusterapi.h"
#include "provider/clusterapi/copy.h"

bool clusterapi_check_offer(const Offer *offer, Error *error) {
    if (offer->zone)
        return error_input(
            error, "with this provider a row has no zone; copy a group that is in that zone");
    return (offer->copy && !offer->template != !offer->provider_spec) ||
           error_input(error, "it needs a group to copy, and either a template or a provider_spec");
}

/* Returns its ID, or NULL. */
static const char *find_original(const ClusterApi *provider, const Offer *offer, Error *error) {
    const char *id, *found = NULL;
    json_t *object;
    json_object_foreach (provider->catalogue_groups, id, object) {
        if (found && group_id_has_name(id, offer->copy)) {
            error_set(error, ERROR_INPUT, "that could be %s or %s", found, id);
            return NULL;
        }
        found = group_id_has_name(id, offer->copy) ? id : found;
    }
    if (!found)
        error_set(error, ERROR_INPUT, "there is no such group");
    return found;
}

/* Modifies the object. The observation must be released. */
static bool read_group(const ClusterApi *provider, json_t *object, Arena *arena, Observation *seen,
                       Error *error) {
    Kind kind;
    clusterapi_find_kind(provider, text_cut(arena, json_text_at(object, "apiVersion"), '/').before,
                         arena_copy(arena, json_text_at(object, "kind")), &kind);
    return ingest_read(&kind, object, arena, seen, error);
}

static bool offer_group(ClusterApi *provider, const Offer *offer, Staging *staging, Error *error) {
    Arena *arena = &staging->arena;
    const char *original_id = arena_copy(arena, find_original(provider, offer, error));
    json_t *copy = original_id
                       ? copy_group(json_at(provider->catalogue_groups, original_id), offer, error)
                       : NULL;
    if (!copy)
        return false;
    const char *id = arena_format(arena, "%.*s/%s", (int)(strrchr(original_id, '/') - original_id),
                                  original_id, offer->group_name);
    Observation candidate = {0};
    bool exists = json_at(provider->catalogue_groups, id) != NULL;
    bool ok = exists || read_group(provider, copy, arena, &candidate, error);
    if (ok && !exists) {
        json_object_del(provider->catalogue_groups, id); /* group_read has just added it */
        json_put_flag(candidate.status, "candidate", true);
        staging_replace(staging, &candidate);
    }
    ingest_release(&candidate);
    json_decref(copy);
    return ok;
}

bool clusterapi_offer_groups(void *context, Staging *staging, int64_t now, Error *error) {
    ClusterApi *provider = context;
    Error problem;
    FOR_EACH (const Offer, offer, provider->base.catalogue)
        if (!offer_group(provider, offer, staging, &problem))
            log_warning("the catalogue's %s is not offered, as a copy of %s: %s", offer->type,
                        offer->copy, problem.message);
    return true;
}

/* The state of one create or delete. */
typedef struct {
    ClusterApi *provider;
    KubeClient *client;
    const Order *order;
    Arena *arena;
    Error error;
} Write;

static Outcome fail(const Write *write) {
    return (Outcome){OUTCOME_FAILED,
                     reason_for_status(kube_last_status(write->client)),
                     {FACT_REPORTED, .message = arena_copy(write->arena, write->error.message),
                      .http_status = kube_last_status(write->client)}};
}

static Outcome abandon(FactCode change) {
    return (Outcome){OUTCOME_ABANDONED, REASON_GROUP_CHANGED, {change}};
}

/* Gets a group of the order's kind and namespace; owned, or NULL. */
static json_t *get_group(Write *write, const char *name, KubeTarget *target) {
    const Group *group = write->order->group;
    return scopes_locate(write->provider, group, group->object.kind, name, target, &write->error)
               ? kube_get(write->client, *target, &write->error)
               : NULL;
}

static json_t *send(Write *write, const char *method, const char *verb, KubeTarget target,
                    const json_t *body) {
    Arena *arena = write->arena;
    const KubeCall call = {method,
                           arena_format(arena, "%s%s", kube_path(arena, target),
                                        target.name ? "" : "?fieldManager=" KUBE_FIELD_MANAGER),
                           kube_action(arena, verb, target), "application/json",
                           json_canonical(arena, body)};
    return kube_call_for_object(write->client, &call, &write->error);
}

/* Converts the object to the form that the planner has. */
static bool describe(Write *write, const json_t *object, GroupObject *described) {
    json_t *copy = json_deep_copy(object);
    Observation seen;
    bool ok = read_group(write->provider, copy, write->arena, &seen, &write->error);
    *described = write->order->group->object;
    described->uid = arena_copy(write->arena, seen.uid);
    described->spec = ok ? json_canonical(write->arena, seen.spec) : NULL;
    described->generation = json_integer_at(seen.status, "generation");
    ingest_release(&seen);
    json_decref(copy);
    return ok;
}

static Outcome post_copy(Write *write, KubeTarget target, json_t *copy) {
    GroupObject *object = ARENA_NEW(write->arena, GroupObject);
    if (!describe(write, copy, object))
        return fail(write);
    if (!text_equal(object->spec, write->order->group->object.spec))
        return abandon(FACT_ORIGINAL_EDITED);
    json_put_text(json_at(copy, "metadata", "annotations"), DECISION_ANNOTATION,
                  write->order->decision_uid);
    target.name = NULL;
    /* The name is the same each time, so no repeat can make a second group. */
    json_t *created;
    int attempts = 0;
    do
        created = send(write, "POST", "create", target, copy);
    while (!created && http_status_is_transient(kube_last_status(write->client)) &&
           kube_wait_to_retry(write->client, ++attempts));
    Outcome outcome =
        created ? (Outcome){OUTCOME_DONE, REASON_ACCEPTED, {FACT_GROUP_CREATED}} : fail(write);
    if (!created && (created = get_group(write, object->name, &target)))
        outcome = text_equal(json_text_at(created, "metadata", "annotations", DECISION_ANNOTATION),
                             write->order->decision_uid)
                      ? (Outcome){OUTCOME_DONE, REASON_FOUND_APPLIED, {FACT_REREAD_ID}}
                      : abandon(FACT_NAME_TAKEN);
    if (outcome.state == OUTCOME_DONE && describe(write, created, object))
        outcome.created = object;
    json_decref(created);
    return outcome;
}

/* The record has only some fields of the original, so it is read again in full. */
Outcome clusterapi_create_group(Provider *base, const Order *order, Arena *arena) {
    ClusterApi *provider = (ClusterApi *)base;
    Write write = {provider, provider->discovery.client, order, arena};
    const Offer *offer = base->catalogue.items;
    while (!text_equal(offer->group_name, order->group->object.name))
        offer++;
    const char *slash = strrchr(offer->copy, '/');
    KubeTarget target;
    json_t *original = get_group(&write, slash ? slash + 1 : offer->copy, &target);
    json_t *copy = original ? copy_group(original, offer, &write.error) : NULL;
    Outcome outcome = copy ? post_copy(&write, target, copy) : fail(&write);
    if (original && !copy_is_allowed(original))
        outcome = abandon(FACT_ORIGINAL_UNUSABLE);
    json_decref(original);
    json_decref(copy);
    return outcome;
}

static bool is_still_empty(Write *write, const json_t *object) {
    const GroupObject *planned = &write->order->group->object;
    GroupObject now;
    return describe(write, object, &now) && text_equal(now.uid, planned->uid) &&
           now.generation == planned->generation && text_equal(now.spec, planned->spec) &&
           !json_integer_at(object, "spec", "replicas") &&
           !json_integer_at(object, "status", "replicas");
}

/* The preconditions make the server refuse if anyone has touched the group since this read. */
Outcome clusterapi_delete_group(Provider *base, const Order *order, Arena *arena) {
    ClusterApi *provider = (ClusterApi *)base;
    Write write = {provider, provider->discovery.client, order, arena};
    KubeTarget target;
    json_t *object = get_group(&write, order->group->object.name, &target), *options = NULL,
           *reply = NULL;
    bool is_empty = object && is_still_empty(&write, object);
    if (is_empty) {
        options =
            json_pack("{s{sO sO}}", "preconditions", "uid", json_at(object, "metadata", "uid"),
                      "resourceVersion", json_at(object, "metadata", "resourceVersion"));
        reply = send(&write, "DELETE", "delete", target, options);
    }
    long status = kube_last_status(write.client);
    Outcome outcome = fail(&write);
    if (reply)
        outcome = (Outcome){OUTCOME_DONE, REASON_ACCEPTED, {FACT_GROUP_DELETED}};
    else if ((object && !is_empty) || status == HTTP_CONFLICT || status == HTTP_NOT_FOUND)
        outcome = abandon(FACT_CHANGED_SINCE_READ);
    else if (is_empty && status / 100 != 4)
        outcome.state = OUTCOME_UNKNOWN;
    json_decref(object);
    json_decref(options);
    json_decref(reply);
    return outcome;
}
