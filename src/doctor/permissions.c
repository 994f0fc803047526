/* Asks the servers about each permission in permissions.def that these flags call for. */
#include "base/log.h"
#include "base/table.h"
#include "doctor/checkup.h"
#include "kube/rbac.h"
#include "observe/workload.h"

#define CHECK "permissions"

typedef enum {
    EVERY_PASS,
    PRIORITY_PASS, /* with that expander */
    DRY_PASS,
    LIVE_PASS,
    LEASED_PASS, /* this and the rest are live */
    STATUS_PASS,
    CREATING_PASS,
} User;

typedef enum {
    CLUSTER,
    OWN_NAMESPACE, /* --namespace */
    MACHINES,      /* in each API group and namespace that is searched for groups */
    TEMPLATES,     /* of each kind that a group names */
} Place;

typedef struct {
    enum {
        ANY_NAME,
        FIXED_NAME,
        NAME_OF_LEASE,
        NAME_OF_STATUS
    } source;
    const char *text;
} Name;

typedef struct {
    Status status;
    const char *loss;
    bool stops_reading;
} Lack;

typedef struct {
    User user;
    Place place;
    const char *api_group, *resources, *verbs;
    Lack lack;
    bool is_watched; /* then it may also watch them */
    Name name;
} Permission;

/* clang-format off */
#define UNREADABLE {STATUS_PROBLEM, "every pass fails", true}
#define BREAKS(loss) {STATUS_PROBLEM, loss}
#define LOSES(loss) {STATUS_WARNING, loss}
#define WATCHED .is_watched = true
#define FIXED(name) {FIXED_NAME, name}
#define LEASE_NAME {NAME_OF_LEASE}
#define STATUS_NAME {NAME_OF_STATUS}
/* clang-format on */
#define NO_PAUSE_COPY "a pause does not outlive the database"
#define NO_LEASE "a live pass cannot take the Lease"

static const Permission PERMISSIONS[] = {
#include "doctor/permissions.def"
};

static const Lack NO_WATCH = LOSES("each change costs a whole list");

typedef struct {
    Checkup *checkup;
    int asked, refused;
    bool is_unreadable;
} Inquiry;

static bool is_used(const PassOptions *options, User user) {
    bool is_live = !options->is_dry;
    switch (user) {
    case EVERY_PASS:
        return true;
    case PRIORITY_PASS:
        return texts_contain(options->policy.expanders, "priority");
    case DRY_PASS:
        return !is_live;
    case LIVE_PASS:
        return is_live;
    case LEASED_PASS:
        return is_live && options->lease.is_on;
    case STATUS_PASS:
        return is_live && options->telemetry.writes_status;
    case CREATING_PASS:
        return is_live && options->policy.creates_groups;
    }
    return false;
}

static const char *resolve(const PassOptions *options, Name name) {
    return name.source == NAME_OF_LEASE    ? options->lease.name
           : name.source == NAME_OF_STATUS ? options->telemetry.status_name
                                           : name.text;
}

static bool is_refused(Inquiry *inquiry, KubeClient *client, const RbacRule *rule,
                       const char *resource, const char *verb) {
    const KubeTarget reviews = {"authorization.k8s.io/v1", "selfsubjectaccessreviews"};
    if (client == inquiry->checkup->silent)
        return false;
    log_progress("Asking about permissions: %d so far", inquiry->asked);
    TextPair parts = text_cut(&inquiry->checkup->arena, resource, '/');
    json_t *attributes = json_object();
    json_put_text(attributes, "group", rule->api_group);
    json_put_text(attributes, "resource", parts.before);
    json_put_text(attributes, "subresource", parts.after);
    json_put_text(attributes, "namespace", rule->namespace);
    json_put_text(attributes, "name", rule->name);
    json_put_text(attributes, "verb", verb);
    Error error;
    json_t *answer = checkup_review(client, reviews,
                                    json_pack("{ss ss s{so}}", "apiVersion", reviews.api_version,
                                              "kind", "SelfSubjectAccessReview", "spec",
                                              "resourceAttributes", attributes),
                                    &error);
    if (!answer) {
        inquiry->checkup->silent = client;
        checkup_say(inquiry->checkup, CHECK, STATUS_UNCHECKED, kube_server_url(client),
                    error.message);
        return false;
    }
    bool is_allowed = json_true_at(answer, "status", "allowed");
    json_decref(answer);
    inquiry->asked++;
    inquiry->refused += !is_allowed;
    return !is_allowed;
}

static void tell_of_lack(Inquiry *inquiry, const KubeClient *client, RbacRule rule, Lack lack) {
    Checkup *checkup = inquiry->checkup;
    Arena *arena = &checkup->arena;
    Texts names = {0};
    FOR_EACH (const char *, resource, rule.resources)
        LIST_PUSH(
            arena, names,
            checkup_text(checkup, "%s%s%s", *resource, *rule.api_group ? "." : "", rule.api_group));
    checkup_say(checkup, CHECK, lack.status,
                checkup_text(checkup, "%s%s%s%s%s", texts_join(arena, names, ", "),
                             rule.name ? " " : "", text_or(rule.name, ""),
                             rule.namespace ? " in " : "", text_or(rule.namespace, "")),
                checkup_text(checkup, "may not %s, so %s", texts_join(arena, rule.verbs, " or "),
                             lack.loss),
                checkup_text(checkup, "%s%s",
                             client == checkup->source.client ? "" : "in the management cluster, ",
                             rbac_advise(arena, rule)));
    inquiry->is_unreadable |= lack.stops_reading;
}

static Texts refused_verbs(Inquiry *inquiry, KubeClient *client, const RbacRule *rule,
                           const char *resource) {
    Texts refused = {0};
    FOR_EACH (const char *, verb, rule->verbs)
        if (is_refused(inquiry, client, rule, resource, *verb))
            LIST_PUSH(&inquiry->checkup->arena, refused, *verb);
    return refused;
}

/* Resources that lack the same verbs share a remark, and a rule. */
static void ask_about(Inquiry *inquiry, KubeClient *client, const Permission *permission,
                      RbacRule wanted) {
    Arena *arena = &inquiry->checkup->arena;
    wanted.name = resolve(&inquiry->checkup->options->pass, permission->name);
    wanted.verbs = text_split(arena, permission->verbs, ' ');
    if (permission->is_watched)
        LIST_PUSH(arena, wanted.verbs, "watch");
    Table rules = {arena};
    FOR_EACH (const char *, resource, wanted.resources) {
        Texts verbs = refused_verbs(inquiry, client, &wanted, *resource);
        if (!verbs.count)
            continue;
        RbacRule **rule = (RbacRule **)table_place(&rules, texts_join(arena, verbs, " "));
        if (!*rule) {
            *rule = ARENA_NEW(arena, RbacRule);
            **rule = (RbacRule){wanted.api_group, .verbs = verbs, wanted.name, wanted.namespace};
        }
        LIST_PUSH(arena, (*rule)->resources, *resource);
    }
    TABLE_FOR_EACH (entry, rules) {
        const RbacRule *rule = entry->value;
        bool lacks_only_watch = permission->is_watched && text_equal(rule->verbs.items[0], "watch");
        tell_of_lack(inquiry, client, *rule, lacks_only_watch ? NO_WATCH : permission->lack);
    }
    table_free(&rules);
}

/* Kinds of one API group and namespace lie side by side, and are asked about together. */
static void ask_about_kinds(Inquiry *inquiry, const Permission *permission, MachineKinds kinds) {
    Checkup *checkup = inquiry->checkup;
    const Texts wanted = text_split(&checkup->arena, text_or(permission->resources, ""), ' ');
    Texts resources = {0};
    FOR_EACH (const MachineKind, kind, kinds) {
        if (!wanted.count || texts_contain(wanted, kind->plural))
            LIST_PUSH(&checkup->arena, resources, kind->plural);
        const MachineKind *next = kind + 1;
        if (next < kinds.items + kinds.count && text_equal(next->api_group, kind->api_group) &&
            text_equal(next->namespace, kind->namespace))
            continue;
        ask_about(inquiry, checkup->machines->discovery.client, permission,
                  (RbacRule){kind->api_group, resources, .namespace = kind->namespace});
        resources = (Texts){0};
    }
}

bool check_permissions(Checkup *checkup) {
    const PassOptions *pass = &checkup->options->pass;
    Inquiry inquiry = {checkup};
    for (const Permission *each = PERMISSIONS; each < PERMISSIONS + COUNT_OF(PERMISSIONS); each++) {
        if (!is_used(pass, each->user) || each->place == TEMPLATES)
            continue;
        if (each->place == MACHINES)
            ask_about_kinds(&inquiry, each, checkup->machine_kinds);
        else
            ask_about(&inquiry, checkup->source.client, each,
                      (RbacRule){each->api_group, text_split(&checkup->arena, each->resources, ' '),
                                 .namespace = each->place == CLUSTER ? NULL : pass->namespace});
    }
    log_progress_end();
    if (!inquiry.refused && !checkup->silent)
        checkup_say(checkup, CHECK, STATUS_OK, NULL,
                    checkup_text(checkup, "all %d that a %s uses are granted", inquiry.asked,
                                 pass->is_dry ? "dry run" : "live pass"));
    return !inquiry.is_unreadable;
}

void check_template_permissions(Checkup *checkup) {
    Inquiry inquiry = {checkup};
    for (const Permission *each = PERMISSIONS; each < PERMISSIONS + COUNT_OF(PERMISSIONS); each++)
        if (each->place == TEMPLATES)
            ask_about_kinds(&inquiry, each, checkup->template_kinds);
    log_progress_end();
}
