#include "rightsize/object_source.h"

#include "observe/ingest.h"
#include "sql.h"

static void visit_pass(void *db, const char *role, ObjectVisitor *visitor, void *context) {
    for (Query *row = db_query(db, SQL_OBJECTS_IN_ROLE, BIND_TEXT(":role", role));
         query_next(row);) {
        Observation object = {.role = role,
                              .kind = row_text(row, "kind"),
                              .namespace = row_text(row, "namespace"),
                              .name = row_text(row, "name"),
                              .deleting_at = row_integer(row, "deleting_unix"),
                              .metadata = row_json(row, "metadata"),
                              .spec = row_json(row, "spec"),
                              .status = row_json(row, "status")};
        visitor(context, &object);
        ingest_release(&object);
    }
}

ObjectSource objects_of_pass(Db *db) {
    return (ObjectSource){db, visit_pass};
}

LatestPass objects_latest_pass(Db *db, Arena *arena) {
    LatestPass pass = {0};
    for (Query *row = db_query(db, SQL_LATEST_PASS_FOR_SIZING); query_next(row);)
        pass = (LatestPass){true, row_is_null(row, "cluster_uid"), row_integer(row, "started_at"),
                            row_copy(row, "cluster_uid", arena)};
    for (Query *row = db_query(db, SQL_KINDS_UNREAD_FOR_SIZING); query_next(row);)
        LIST_PUSH(arena, pass.unread, row_copy(row, "kinds", arena));
    return pass;
}
