#include "doctor/checks.h"

json_t *review_send(KubeClient *client, KubeTarget reviews, json_t *review, Error *error) {
    Arena scratch = {0};
    const KubeCall call = {"POST",
                           kube_path(&scratch, reviews),
                           kube_action(&scratch, "create", reviews),
                           "application/json",
                           json_canonical(&scratch, review),
                           .is_review = true};
    json_t *answer = kube_call_for_object(client, &call, error);
    json_decref(review);
    arena_free(&scratch);
    return answer;
}
