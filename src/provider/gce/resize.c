/* Grows a group, removes an instance, lowers an unfilled target, or deletes a group.
 *
 * These writes take no precondition, so the group is read once more just before each, and a
 * group that is not the one that was planned for is left alone. */
#include <inttypes.h>
#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "model/reasons.h"
#include "provider/gce/gce.h"
#include "provider/gce/operation.h"

enum {
    MAX_NAMES_PER_CALL = 1000,
    SUFFIX_LENGTH = 4
};

typedef struct {
    const Compute *compute;
    const Order *order;
    Arena *arena;
    Mig mig;
    Outcome refusal; /* once a check has returned false */
} Change;

static bool abandon(Change *change, const char *reason, Fact fact) {
    change->refusal = (Outcome){OUTCOME_ABANDONED, reason, fact};
    return false;
}

static bool fail_to_read(Change *change, const Call *call) {
    if (call->status == HTTP_NOT_FOUND)
        return abandon(change, REASON_GROUP_CHANGED, (Fact){FACT_DELETED_SINCE_READ});
    change->refusal = (Outcome){OUTCOME_FAILED,
                                REASON_WRITE_FAILED,
                                {FACT_REREAD_FAILED, .name = change->order->group->object.name,
                                 .message = arena_copy(change->arena, call->error.message)}};
    return false;
}

static bool check_group(Change *change) {
    Arena *arena = change->arena;
    const Group *group = change->order->group;
    const ResourceName name = name_of_group(arena, group->object.namespace, group->object.name);
    Call call = {"GET", name_path(arena, name)};
    bool ok = compute_run(change->compute, &call) &&
              mig_read(call.reply, name, arena, &change->mig, &call.error);
    json_decref(call.reply);
    if (!ok)
        return fail_to_read(change, &call);

    const Mig *mig = &change->mig;
    json_t *spec = json_loads(group->object.spec, 0, NULL);
    bool is_same = text_equal(mig->id, group->object.uid) &&
                   (!mig->template.name || text_equal(name_path(arena, mig->template),
                                                      json_text_at(spec, "machine_spec")));
    json_decref(spec);
    if (!is_same)
        return abandon(change, REASON_GROUP_CHANGED, (Fact){FACT_REPLACED_SINCE_READ});
    return mig_target_size(mig) == group->target_size ||
           abandon(change, REASON_GROUP_CHANGED,
                   (Fact){FACT_TARGET_SET_SINCE_READ, .count = mig_target_size(mig)});
}

static bool check_instance_to_remove(Change *change, ManagedInstances instances) {
    const Instance *planned = change->order->instance;
    FactCode change_seen = FACT_DELETED_BY_OTHER;
    FOR_EACH (const ManagedInstance, instance, instances)
        if (text_equal(instance->name.name, planned->name) && !instance->is_deleting)
            change_seen =
                planned->state == INSTANCE_FAILED && !instance->failure && instance->is_running
                    ? FACT_CREATED_AFTER_ALL
                    : FACT_NONE;
    return !change_seen ||
           abandon(change, REASON_INSTANCE_CHANGED, (Fact){change_seen, .instance = planned->name});
}

/* If the target went below the number of instances, Google would choose which to delete. */
static bool check_instances(Change *change) {
    const Order *order = change->order;
    ManagedInstances instances = {0};
    Call call = gce_instances_call(change->arena, change->mig.name);
    bool ok = compute_run(change->compute, &call) &&
              managed_instances_read(call.reply, change->arena, &instances, &call.error);
    json_decref(call.reply);
    if (!ok)
        return fail_to_read(change, &call);
    if (order->instance)
        return check_instance_to_remove(change, instances);
    if (!order->delta) /* deleting a group deletes its instances */
        return !instances.count ||
               abandon(change, REASON_GROUP_CHANGED, (Fact){FACT_GROUP_NOT_EMPTY});
    int64_t size = change->mig.running_size + order->delta;
    int64_t active = managed_instances_count_not_deleting(instances);
    FOR_EACH (const ManagedInstance, instance, instances)
        active -= change->mig.standby_size && instance->is_stopped && !instance->is_deleting;
    return active <= size || abandon(change, REASON_GROUP_CHANGED, (Fact){FACT_REPLICA_FILLED});
}

/* In the style of Google's own names. The suffix has no vowels, so that it spells no word. */
static const char *random_name(const Change *change) {
    static const char SYMBOLS[] = "0123456789bcdfghjklmnpqrstvwxz";
    const Random *random = http_platform(change->compute->http)->random;
    char suffix[SUFFIX_LENGTH + 1] = {0};
    for (size_t i = 0; i < SUFFIX_LENGTH; i++)
        suffix[i] = SYMBOLS[(size_t)random_integer(random) % strlen(SYMBOLS)];
    return arena_format(change->arena, "%s-%s", change->mig.base_name, suffix);
}

static void plan_creation(const Change *change, Write *write) {
    json_t *taken = json_object(), *configs = json_array();
    Texts names = {0};
    FOR_EACH (const Instance, instance, change->order->group->instances)
        json_put_flag(taken, text_or(instance->name, ""), true);
    while ((int64_t)json_array_size(configs) < change->order->delta) {
        const char *name = random_name(change);
        if (json_at(taken, name))
            continue;
        json_put_flag(taken, name, true);
        json_array_append_new(configs, json_pack("{ss}", "name", name));
        LIST_PUSH(change->arena, names, name);
    }
    write->verb = "createInstances";
    write->suffix = "/createInstances";
    write->subject = texts_join(change->arena, names, " ");
    write->body = json_pack("{so}", "instances", configs);
    json_decref(taken);
}

/* This lowers the target too, and only if the instance is still a member. */
static void plan_deletion(const Change *change, Write *write) {
    const char *name = change->order->instance->name;
    write->verb = "deleteInstances";
    write->suffix = "/deleteInstances";
    write->subject = name;
    write->body =
        json_pack("{s[s] sb}", "instances",
                  arena_format(change->arena, "zones/%s/instances/%s", change->mig.name.zone, name),
                  "skipInstancesOnValidationError", true);
}

static void plan_resize(const Change *change, Write *write) {
    int64_t size = change->mig.running_size + change->order->delta;
    write->verb = arena_format(change->arena, "resize to %" PRId64, size);
    write->suffix = arena_format(change->arena, "/resize?size=%" PRId64, size);
    write->subject = change->mig.name.name;
}

Outcome gce_resize(Provider *provider, const Order *order, Arena *arena) {
    const Gce *gce = (Gce *)provider;
    Change change = {&gce->compute, order, arena};
    if (!check_group(&change) || (order->delta < 0 && !check_instances(&change)))
        return change.refusal;

    Write write = {order->decision_uid, order->action_log, .target = change.mig.name,
                   .method = "POST"};
    /* A decision is one write, so an increase too large for createInstances is a resize. */
    if (order->instance)
        plan_deletion(&change, &write);
    else if (order->delta > 0 && order->delta <= MAX_NAMES_PER_CALL)
        plan_creation(&change, &write);
    else
        plan_resize(&change, &write);
    const Outcome outcome =
        operation_perform(&gce->compute, &write, gce->operation_wait_seconds, arena);
    json_decref(write.body);
    return outcome;
}

Outcome gce_delete_group(Provider *provider, const Order *order, Arena *arena) {
    const Gce *gce = (Gce *)provider;
    Change change = {&gce->compute, order, arena};
    if (!check_group(&change) || !check_instances(&change))
        return change.refusal;
    if (!mig_is_ours(&change.mig, arena))
        return (Outcome){OUTCOME_ABANDONED, REASON_GROUP_CHANGED, {FACT_NO_LONGER_OURS}};
    const Write write = {order->decision_uid,  order->action_log, "delete",
                         change.mig.name.name, change.mig.name,   "DELETE"};
    return operation_perform(&gce->compute, &write, gce->operation_wait_seconds, arena);
}
