/* The CRDs: those of Machines and their groups, and those of the templates that groups name. */
#include "doctor/checkup.h"
#include "sql.h"

#define CHECK "crds"

static const struct {
    const char *name;
    bool is_required;
} KINDS[] = {
    {"Machine", true}, {"MachineSet", true}, {"MachineDeployment", false}, {"MachinePool", false}};

static void note_kind(Checkup *checkup, MachineKinds *kinds, MachineKind kind) {
    FOR_EACH (const MachineKind, known, *kinds)
        if (text_equal(known->api_group, kind.api_group) &&
            text_equal(known->plural, kind.plural) && text_equal(known->namespace, kind.namespace))
            return;
    LIST_PUSH(&checkup->arena, *kinds, kind);
}

static const char *mend_for_missing(Checkup *checkup, const Scope *scope) {
    bool wants_openshift = text_equal(scope->api_group, MACHINE_API_GROUP);
    KubeTarget other;
    if (discovery_find(&checkup->machines->discovery,
                       wants_openshift ? CLUSTER_API_GROUP : MACHINE_API_GROUP, NULL, "MachineSet",
                       &other, &(Error){0}) &&
        other.plural)
        return checkup_text(checkup,
                            "the server has %s, for which --cloud-provider is %s; also check "
                            "$CAPI_GROUP and $CAPI_VERSION",
                            other.api_version, wants_openshift ? "clusterapi" : "openshift");
    return "name the management cluster with --cloud-config, or install the CRDs; also check "
           "--cloud-provider, $CAPI_GROUP and $CAPI_VERSION";
}

/* Scopes of one API group have the same kinds, so only the first of them `speaks`. */
static bool check_scope(Checkup *checkup, const Scope *scope, bool speaks) {
    Texts served = {0}, missing = {0};
    const char *subject = checkup_text(checkup, "%s%s%s", scope->api_group,
                                       scope->version ? "/" : "", text_or(scope->version, ""));
    for (size_t i = 0; i < COUNT_OF(KINDS) && (KINDS[i].is_required || !scope->kind); i++) {
        KubeTarget target;
        Error error;
        if (!discovery_find(&checkup->machines->discovery, scope->api_group, scope->version,
                            KINDS[i].name, &target, &error)) {
            checkup_say(checkup, CHECK, STATUS_PROBLEM, subject, error.message,
                        "see that the server's discovery answers, as with `kubectl api-resources`");
            return false;
        }
        if (target.plural) {
            subject = target.api_version;
            LIST_PUSH(&checkup->arena, served, KINDS[i].name);
            note_kind(checkup, &checkup->machine_kinds,
                      (MachineKind){scope->api_group, target.plural, scope->namespace});
        } else if (KINDS[i].is_required && !scope->is_optional) {
            LIST_PUSH(&checkup->arena, missing, KINDS[i].name);
        }
    }
    if (missing.count)
        checkup_say(checkup, CHECK, STATUS_PROBLEM, subject,
                    checkup_text(checkup, "the server has no kind %s",
                                 texts_join(&checkup->arena, missing, " or ")),
                    mend_for_missing(checkup, scope));
    else if (served.count && speaks)
        checkup_say(
            checkup, CHECK, STATUS_OK, subject,
            checkup_text(checkup, "the server has %s", texts_join(&checkup->arena, served, ", ")));
    return !missing.count;
}

bool check_machine_kinds(Checkup *checkup) {
    if (!checkup->machines)
        return true;
    Texts seen = {0};
    FOR_EACH (const Scope, scope, checkup->machines->scopes) {
        if (!check_scope(checkup, scope, !texts_contain(seen, scope->api_group)))
            return false;
        LIST_PUSH(&checkup->arena, seen, scope->api_group);
    }
    return true;
}

/* Where discovery fails, the trial pass has warned of it. */
void check_template_kinds(Checkup *checkup) {
    Arena *arena = &checkup->arena;
    for (Query *row = db_query(checkup->store.db, SQL_DOCTOR_TEMPLATE_KINDS); query_next(row);) {
        MachineKind kind = {row_copy(row, "api_group", arena),
                            .namespace = row_copy(row, "namespace", arena)};
        KubeTarget target;
        if (!discovery_find(&checkup->machines->discovery, kind.api_group, NULL,
                            row_text(row, "kind"), &target, &(Error){0}))
            continue;
        kind.plural = target.plural;
        if (kind.plural)
            note_kind(checkup, &checkup->template_kinds, kind);
        else
            checkup_say(checkup, CHECK, STATUS_WARNING, kind.api_group,
                        checkup_text(checkup, "the server has no kind %s, which %s names",
                                     row_text(row, "kind"), row_text(row, "node_group")),
                        "install that infrastructure provider, or mend the infrastructureRef");
    }
}
