#include "store/findings.h"

#include "base/text.h"
#include "sql.h"
#include "store/documents.h"

typedef struct {
    const char *topic, *sql;
    bool follows_fleet; /* it cannot change while the query fleet_is_still holds */
} Derivation;

static const Derivation DERIVATIONS[] = {
    {"group", "SELECT * FROM derive_groups", true},
    {"lapse", "SELECT * FROM derive_lapses", true},
    {"instance", "SELECT * FROM derive_instances", true},
    {"vacancy", "SELECT * FROM derive_vacancies"},
    {"standstill", "SELECT * FROM derive_standstills", true},
    {"promise", "SELECT * FROM derive_promises"},
    {"declaration", "SELECT * FROM derive_declarations", true},
    {"template", "SELECT * FROM derive_templates", true},
    {"price", "SELECT * FROM derive_prices", true},
    {"fault", "SELECT * FROM derive_faults", true},
    {"backoff", "SELECT * FROM derive_backoffs"},
    {"pause", "SELECT * FROM derive_pauses"},
};

/* The first reads what the second was in the pass before. */
static const Derivation DRAIN_DERIVATIONS[] = {
    {"stranded", "SELECT * FROM derive_stranded"},
    {"displaced", "SELECT * FROM derive_displaced"},
};

static void derive(Db *db, const Derivation *derivation, int64_t run_id) {
    findings_start(db);
    for (Query *row = db_query(db, derivation->sql); query_next(row);)
        findings_state(db, row_integer(row, "object_id"),
                       documents_intern(db, row_text(row, "finding")));
    findings_close(db, derivation->topic, run_id);
}

void findings_derive_all(Db *db, int64_t run_id) {
    bool is_still = db_integer(db, SQL_FLEET_IS_STILL);
    for (size_t i = 0; i < COUNT_OF(DERIVATIONS); i++)
        if (!(is_still && DERIVATIONS[i].follows_fleet))
            derive(db, &DERIVATIONS[i], run_id);
}

void findings_derive(Db *db, const char *topic, int64_t run_id) {
    for (size_t i = 0; i < COUNT_OF(DERIVATIONS); i++)
        if (text_equal(topic, DERIVATIONS[i].topic))
            derive(db, &DERIVATIONS[i], run_id);
}

void findings_follow_drains(Db *db, int64_t run_id) {
    for (size_t i = 0; i < COUNT_OF(DRAIN_DERIVATIONS); i++)
        derive(db, &DRAIN_DERIVATIONS[i], run_id);
}

void findings_start(Db *db) {
    db_script(db, SQL_START_FINDINGS);
}

void findings_state(Db *db, int64_t object_id, int64_t document_id) {
    db_run(db, SQL_STATE_FINDING, BIND_INTEGER(":object_id", object_id),
           BIND_INTEGER(":document_id", document_id));
}

void findings_close(Db *db, const char *topic, int64_t run_id) {
    db_run(db, SQL_END_FINDINGS, BIND_TEXT(":topic", topic), BIND_INTEGER(":run_id", run_id));
    db_run(db, SQL_DROP_RESTORED_FINDINGS, BIND_TEXT(":topic", topic));
    db_run(db, SQL_BEGIN_FINDINGS, BIND_TEXT(":topic", topic), BIND_INTEGER(":run_id", run_id));
}
