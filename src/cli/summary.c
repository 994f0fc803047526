#include "cli/summary.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/output.h"
#include "sql.h"

json_t *summary_of_pods(Db *db) {
    return db_rows(db, SQL_SUMMARIZE_PODS);
}

void summary_print_pods(const json_t *rows) {
    size_t i;
    const json_t *row;
    json_array_foreach (rows, i, row) {
        int64_t pods = json_integer_at(row, "pods");
        const char *group = json_text_at(row, "node_group");
        if (!text_equal(json_text_at(row, "verdict"), "scale-up"))
            output_line("%s: %" PRId64 " pod%s, %s%s: %s%s%s%s", json_text_at(row, "verdict"), pods,
                        text_plural(pods), pods == 1 ? "" : "such as ",
                        json_text_at(row, "example"), json_text_at(row, "detail"),
                        group ? " (" : "", text_or(group, ""), group ? ")" : "");
    }
}

json_t *summary_of_run(Db *db, int64_t run_id) {
    json_t *rows = db_rows(db, SQL_SUMMARIZE_RUN, BIND_INTEGER(":run_id", run_id));
    json_t *run = json_array_size(rows) ? json_incref(json_array_get(rows, 0)) : json_null();
    json_decref(rows);
    return run;
}
