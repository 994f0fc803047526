#include "model/plan.h"

const char *decision_kind_code(DecisionKind kind) {
    static const char *const CODES[] = {
#define DECISION_KIND(constant, code, meaning) code,
#include "model/decision_kinds.def"
#undef DECISION_KIND
    };
    return CODES[kind];
}

const char *verdict_code(Verdict verdict) {
    static const char *const CODES[] = {
        [VERDICT_NONE] = NULL,
#define VERDICT(constant, code, subject, meaning) code,
#include "model/verdicts.def"
#undef VERDICT
    };
    return CODES[verdict];
}
