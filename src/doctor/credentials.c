/* Whether each server answers, and who it takes us for. */
#include "base/clock.h"
#include "doctor/checkup.h"
#include "provider/gce/gce.h"

#define CHECK "credentials"

static const char *mend_for(const KubeClient *client, const ClusterAccess *access, Arena *arena) {
    switch (kube_last_status(client)) {
    case HTTP_UNAUTHORIZED:
        return arena_format(arena, "renew the token or certificate of %s", access->origin);
    case HTTP_FORBIDDEN: /* Every user but an anonymous one may ask who they are. */
        return arena_format(arena, "give %s a user that the server knows, and an https:// address",
                            access->origin);
    default:
        return arena_format(arena,
                            "check the network, and the address, certificate authority and "
                            "credential plugin of %s",
                            access->origin);
    }
}

static bool check_server(Checkup *checkup, const char *role, KubeClient *client,
                         const ClusterAccess *access) {
    const KubeTarget reviews = {"authentication.k8s.io/v1", "selfsubjectreviews"};
    const char *subject = checkup_text(checkup, "the %s %s", role, kube_server_url(client));
    int64_t asked_at = clock_now();
    Error error;
    json_t *answer = checkup_review(
        client, reviews,
        json_pack("{ss ss}", "apiVersion", reviews.api_version, "kind", "SelfSubjectReview"),
        &error);
    /* A server before 1.28 has no such review, but says so only to a user that it knows. */
    bool is_known = answer || kube_last_status(client) == HTTP_NOT_FOUND;
    const char *user = json_text_at(answer, "status", "userInfo", "username");
    if (is_known)
        checkup_say(checkup, CHECK, STATUS_OK, subject,
                    checkup_text(checkup, "%s signs in%s%s", access->origin, user ? " as " : "",
                                 text_or(user, "")));
    else
        checkup_say(checkup, CHECK, STATUS_PROBLEM, subject, error.message,
                    mend_for(client, access, &checkup->arena));
    json_decref(answer);
    if (access->server.skip_tls_verification)
        checkup_say(checkup, CHECK, STATUS_WARNING, subject, "its certificate is not verified",
                    "replace insecure-skip-tls-verify with certificate-authority");
    /* A clock that is far out may be why a credential is refused. */
    if (kube_last_status(client))
        check_clock_of_server(checkup, client, asked_at);
    return is_known;
}

static bool check_gce(Checkup *checkup, const Gce *gce) {
    const char *subject = "Compute Engine";
    Error error;
    if (!credentials_token(gce->compute.credentials, &error)) {
        checkup_say(checkup, CHECK, STATUS_PROBLEM, subject, error.message,
                    "give the machine a service account, or set $GOOGLE_APPLICATION_CREDENTIALS, "
                    "or token-url in --cloud-config");
        return false;
    }
    checkup_say(checkup, CHECK, STATUS_OK, subject, "a token was issued");
    if (!checkup->options->pass.is_dry)
        checkup_say(checkup, "permissions", STATUS_UNCHECKED, subject,
                    "reads are tried below, but a write cannot be tried without making it",
                    "see that the account may make the calls that docs/gce.md lists");
    return true;
}

bool check_cluster_credentials(Checkup *checkup) {
    return check_server(checkup, "cluster", checkup->source.client, &checkup->source.access);
}

bool check_provider_credentials(Checkup *checkup) {
    const ClusterApi *provider = checkup->machines;
    if (!provider)
        return check_gce(checkup, (const Gce *)checkup->source.provider);
    return !provider->own_client ||
           check_server(checkup, "management cluster", provider->own_client,
                        &provider->management_access);
}
