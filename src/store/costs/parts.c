#include "store/costs/parts.h"

#include "sql.h"

json_t *parts_get(Parts *parts, int64_t document_id) {
    const size_t slot = (size_t)document_id % PARTS_REMEMBERED;
    if (parts->slots[slot].document_id != document_id) {
        json_decref(parts->slots[slot].part);
        parts->slots[slot].part = NULL;
        parts->slots[slot].document_id = document_id;
        Query *row = db_query(parts->db, SQL_PART_OF_DOCUMENT, BIND_TEXT(":path", parts->path),
                              BIND_INTEGER(":document_id", document_id));
        while (query_next(row))
            parts->slots[slot].part = row_json(row, "part");
    }
    return parts->slots[slot].part;
}

void parts_free(Parts *parts) {
    for (size_t slot = 0; slot < PARTS_REMEMBERED; slot++)
        json_decref(parts->slots[slot].part);
}
