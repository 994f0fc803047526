/* What is repeated of a server's complaint. */
#include "http/excerpt.h"
#include "support.h"

static void the_usual_sentences_stay_whole(void **state) {
    static const char *const USUAL[] = {
        "",
        "pods is forbidden: User \"system:serviceaccount:kube-system:plimsoll\" cannot list "
        "resource \"pods\" in API group \"\" at the cluster scope",
        "machinedeployments.cluster.x-k8s.io \"a\" is forbidden: User \"me@example.test\" cannot "
        "patch resource \"machinedeployments\" in API group \"cluster.x-k8s.io\" in the namespace "
        "\"fleet\"",
        "Operation cannot be fulfilled on nodes \"web-3\": the object has been modified; please "
        "apply your changes to the latest version and try again",
        "Cannot evict pod as it would violate the pod's disruption budget.",
        "This pod has more than one PodDisruptionBudget, which the eviction subresource does not "
        "support.",
        "admission webhook \"sizes.example.test\" denied the request: [max-size] at most 20 nodes",
        "Quota 'CPUS' exceeded.  Limit: 24.0 in region us-central1.",
        "Required 'compute.instanceGroupManagers.update' permission for 'projects/p/zones/z'",
        "The zone 'projects/p/zones/z' does not have enough resources available to fulfill the "
        "request.  Try a different zone, or try again later.",
        "exceeded maximum resolution of 11,000 points per timeseries.",
        "store 10.0.0.7:10901 did not answer",
    };
    for (size_t i = 0; i < COUNT_OF(USUAL); i++)
        assert_string_equal(excerpt_of(test_arena, USUAL[i], NULL), USUAL[i]);
}

static void it_ends_before_what_could_be_a_value(void **state) {
    static const char *const CASES[][2] = {
        {"denied: {\"env\": \"plain words\"}", "denied: ..."},
        {"denied: map[value:plain words]", "denied: ..."},
        {"denied:\nvalue: plain", "denied:..."},
        {"Node \"a\" is invalid: spec.taints[0].value: Invalid value: \"plain\": too long",
         "Node \"a\" is invalid: spec.taints[0].value: Invalid value: ..."},
        {"Invalid value for field 'resource.metadata': 'KEY: 'plain words' and more'",
         "Invalid value for field 'resource.metadata': ..."},
        {"it sets PASS=plain words", "it sets ..."},
        {"the password is plain", "the password ..."},
        {"Authorization: Bearer plain", "Authorization: Bearer ..."},
        {"who is hunter2?", "who is ..."},
        {"who is SuperSecretValue", "who is ..."},
        {"who is 4111111111111111", "who is ..."},
        {"cannot reach https://me:plain@example.test", "cannot reach ..."},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(excerpt_of(test_arena, CASES[i][0], NULL), CASES[i][1]);
}

static void a_credential_is_left_out_however_plain(void **state) {
    assert_string_equal(excerpt_of(test_arena, "no entry: opensesa", "opensesame"),
                        "no entry: ...");
}

static void a_long_message_is_cut(void **state) {
    const char *message = "";
    for (int i = 0; i < 300; i++)
        message = arena_format(test_arena, "%swords ", message);
    assert_string_equal(excerpt_of(test_arena, message, NULL),
                        arena_format(test_arena, "%.500s...", message));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_usual_sentences_stay_whole),
        cmocka_unit_test(it_ends_before_what_could_be_a_value),
        cmocka_unit_test(a_credential_is_left_out_however_plain),
        cmocka_unit_test(a_long_message_is_cut),
    };
    return cmocka_run_group_tests_name("excerpt", tests, NULL, support_release);
}
