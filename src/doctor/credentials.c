/* Whether an API server answers, and which user it authenticates us as. */
#include "base/clock.h"
#include "doctor/checks.h"

#define CHECK "credentials"

static const char *fix_for(const KubeClient *client, const ClusterAccess *access, Arena *arena) {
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

bool check_api_server(Diagnosis *diagnosis, const char *cluster, KubeClient *client,
                      const ClusterAccess *access) {
    const KubeTarget reviews = {"authentication.k8s.io/v1", "selfsubjectreviews"};
    const char *subject =
        arena_format(&diagnosis->arena, "the %s %s", cluster, kube_server_url(client));
    int64_t asked_at = clock_now(&SYSTEM_CLOCK);
    Error error;
    json_t *answer = review_send(
        client, reviews,
        json_pack("{ss ss}", "apiVersion", reviews.api_version, "kind", "SelfSubjectReview"),
        &error);
    /* A server before 1.28 has no such review, but says so only to a user that it knows. */
    bool is_known = answer || kube_last_status(client) == HTTP_NOT_FOUND;
    const char *user = json_text_at(answer, "status", "userInfo", "username");
    if (is_known)
        diagnosis_report(diagnosis, CHECK, CHECK_OK, subject,
                         arena_format(&diagnosis->arena, "%s authenticates%s%s", access->origin,
                                      user ? " as " : "", text_or(user, "")));
    else
        diagnosis_report(diagnosis, CHECK, CHECK_PROBLEM, subject, error.message,
                         fix_for(client, access, &diagnosis->arena));
    json_decref(answer);
    if (access->server.skip_tls_verification)
        diagnosis_report(diagnosis, CHECK, CHECK_WARNING, subject,
                         "its certificate is not verified",
                         "replace insecure-skip-tls-verify with certificate-authority");
    /* Clock skew may be why a credential is refused. */
    if (kube_last_status(client))
        check_clock_of_server(diagnosis, client, asked_at);
    return is_known;
}
