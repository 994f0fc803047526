#include "store/findings.h"

#include "base/text.h"
#include "sql.h"
#include "store/documents.h"

static const struct {
    const char *topic, *sql;
} DERIVATIONS[] = {
    {"group", "SELECT * FROM derive_groups"},
    {"instance", "SELECT * FROM derive_instances"},
    {"vacancy", "SELECT * FROM derive_vacancies"},
    {"declaration", "SELECT * FROM derive_declarations"},
    {"template", "SELECT * FROM derive_templates"},
    {"fault", "SELECT * FROM derive_faults"},
    {"backoff", "SELECT * FROM derive_backoffs"},
};

void findings_derive(Db *db, const char *topic, int64_t run_id) {
    for (size_t i = 0; i < COUNT_OF(DERIVATIONS); i++) {
        if (topic && !text_equal(topic, DERIVATIONS[i].topic))
            continue;
        findings_start(db);
        for (Query *row = db_query(db, DERIVATIONS[i].sql); query_next(row);)
            findings_state(db, row_integer(row, "object_id"),
                           documents_intern(db, row_text(row, "finding")));
        findings_close(db, DERIVATIONS[i].topic, run_id);
    }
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
    db_run(db, SQL_BEGIN_FINDINGS, BIND_TEXT(":topic", topic), BIND_INTEGER(":run_id", run_id));
}
