#include "provider/diagnosis.h"

void diagnosis_add(Diagnosis *diagnosis, CheckResult result) {
    static const char *const STATUSES[] = {[CHECK_OK] = "ok",
                                           [CHECK_WARNING] = "warning",
                                           [CHECK_PROBLEM] = "problem",
                                           [CHECK_UNCHECKED] = "unchecked"};
    json_array_append_new(diagnosis->results,
                          json_pack("{ss ss so? so so?}", "check", result.check, "status",
                                    STATUSES[result.status], "subject", json_text(result.subject),
                                    "detail", json_text(result.detail), "mend",
                                    json_text(result.fix)));
}
