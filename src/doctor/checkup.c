#include "doctor/checkup.h"

void checkup_add(Checkup *checkup, Remark remark) {
    static const char *const STATUSES[] = {[STATUS_OK] = "ok",
                                           [STATUS_WARNING] = "warning",
                                           [STATUS_PROBLEM] = "problem",
                                           [STATUS_UNCHECKED] = "unchecked"};
    json_array_append_new(checkup->remarks,
                          json_pack("{ss ss so? so so?}", "check", remark.check, "status",
                                    STATUSES[remark.status], "subject", json_text(remark.subject),
                                    "detail", json_text(remark.detail), "mend",
                                    json_text(remark.mend)));
}

json_t *checkup_review(KubeClient *client, KubeTarget reviews, json_t *review, Error *error) {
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
