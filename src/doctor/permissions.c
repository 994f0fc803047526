/* Asks the servers about each permission that these flags need: those in permissions.def, and those
 * that the provider adds. */
#include "base/log.h"
#include "base/table.h"
#include "doctor/checks.h"
#include "kube/rbac.h"
#include "observe/workload.h"

#define CHECK "permissions"

static const Impact NO_WATCH = DEGRADES("each change costs a full list");

/* One round of access reviews. */
typedef struct {
    Doctor *doctor;
    int asked, refused;
    bool is_unreadable;
} Reviews;

static bool is_refused(Reviews *reviews, KubeClient *client, const RbacRule *rule,
                       const char *resource, const char *verb) {
    const KubeTarget target = {"authorization.k8s.io/v1", "selfsubjectaccessreviews"};
    if (client == reviews->doctor->unresponsive)
        return false;
    log_progress("Asking about permissions: %d so far", reviews->asked);
    TextPair parts = text_cut(&reviews->doctor->diagnosis.arena, resource, '/');
    json_t *attributes = json_object();
    json_put_text(attributes, "group", rule->api_group);
    json_put_text(attributes, "resource", parts.before);
    json_put_text(attributes, "subresource", parts.after);
    json_put_text(attributes, "namespace", rule->namespace);
    json_put_text(attributes, "name", rule->name);
    json_put_text(attributes, "verb", verb);
    Error error;
    json_t *answer =
        review_send(client, target,
                    json_pack("{ss ss s{so}}", "apiVersion", target.api_version, "kind",
                              "SelfSubjectAccessReview", "spec", "resourceAttributes", attributes),
                    &error);
    if (!answer) {
        reviews->doctor->unresponsive = client;
        doctor_report(reviews->doctor, CHECK, CHECK_UNCHECKED, kube_server_url(client),
                      error.message);
        return false;
    }
    bool is_allowed = json_true_at(answer, "status", "allowed");
    json_decref(answer);
    reviews->asked++;
    reviews->refused += !is_allowed;
    return !is_allowed;
}

static void report_missing(Reviews *reviews, const char *cluster, RbacRule rule, Impact impact) {
    Doctor *doctor = reviews->doctor;
    Arena *arena = &doctor->diagnosis.arena;
    Texts names = {0};
    FOR_EACH (const char *, resource, rule.resources)
        LIST_PUSH(
            arena, names,
            doctor_text(doctor, "%s%s%s", *resource, *rule.api_group ? "." : "", rule.api_group));
    doctor_report(doctor, CHECK, impact.status,
                  doctor_text(doctor, "%s%s%s%s%s", texts_join(arena, names, ", "),
                              rule.name ? " " : "", text_or(rule.name, ""),
                              rule.namespace ? " in " : "", text_or(rule.namespace, "")),
                  doctor_text(doctor, "may not %s, so %s", texts_join(arena, rule.verbs, " or "),
                              impact.effect),
                  cluster ? doctor_text(doctor, "in the %s, %s", cluster, rbac_advise(arena, rule))
                          : rbac_advise(arena, rule));
    reviews->is_unreadable |= impact.blocks_reading;
}

static Texts refused_verbs(Reviews *reviews, KubeClient *client, const RbacRule *rule,
                           const char *resource) {
    Texts refused = {0};
    FOR_EACH (const char *, verb, rule->verbs)
        if (is_refused(reviews, client, rule, resource, *verb))
            LIST_PUSH(&reviews->doctor->diagnosis.arena, refused, *verb);
    return refused;
}

/* Resources that lack the same verbs share one result, and one suggested rule. */
static void ask_about(Reviews *reviews, const Permission *permission) {
    Arena *arena = &reviews->doctor->diagnosis.arena;
    KubeClient *client =
        permission->client ? permission->client : reviews->doctor->source.cluster.client;
    RbacRule wanted = {permission->api_group, text_split(arena, permission->resources, ' '),
                       text_split(arena, permission->verbs, ' '), permission->name,
                       permission->namespace};
    if (permission->is_watched)
        LIST_PUSH(arena, wanted.verbs, "watch");
    Table rules = {arena};
    FOR_EACH (const char *, resource, wanted.resources) {
        Texts verbs = refused_verbs(reviews, client, &wanted, *resource);
        if (!verbs.count)
            continue;
        RbacRule **rule = (RbacRule **)table_slot(&rules, texts_join(arena, verbs, " "));
        if (!*rule) {
            *rule = ARENA_NEW(arena, RbacRule);
            **rule = (RbacRule){wanted.api_group, .verbs = verbs, wanted.name, wanted.namespace};
        }
        LIST_PUSH(arena, (*rule)->resources, *resource);
    }
    TABLE_FOR_EACH (entry, rules) {
        const RbacRule *rule = entry->value;
        bool lacks_only_watch = permission->is_watched && text_equal(rule->verbs.items[0], "watch");
        report_missing(reviews, permission->cluster, *rule,
                       lacks_only_watch ? NO_WATCH : permission->if_missing);
    }
    table_free(&rules);
}

static void ask_about_all(Reviews *reviews, const Permission *permissions, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (permissions[i].is_needed)
            ask_about(reviews, &permissions[i]);
    log_progress_end();
}

static void ask_about_added(Reviews *reviews) {
    Diagnosis *diagnosis = &reviews->doctor->diagnosis;
    ask_about_all(reviews, diagnosis->permissions.items, diagnosis->permissions.count);
    diagnosis->permissions.count = 0;
}

bool check_permissions(Doctor *doctor) {
    const PassOptions *pass = &doctor->options->pass;
    const Permission permissions[] = {
#include "doctor/permissions.def"
    };
    Reviews reviews = {doctor};
    ask_about_all(&reviews, permissions, COUNT_OF(permissions));
    ask_about_added(&reviews);
    if (!reviews.refused && !doctor->unresponsive)
        doctor_report(doctor, CHECK, CHECK_OK, NULL,
                      doctor_text(doctor, "all %d that a %s uses are granted", reviews.asked,
                                  pass->is_dry ? "dry run" : "live pass"));
    return !reviews.is_unreadable;
}

void check_added_permissions(Doctor *doctor) {
    ask_about_added(&(Reviews){doctor});
}
