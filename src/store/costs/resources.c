#include "store/costs/resources.h"

#include <string.h>

#include "base/text.h"
#include "sql.h"

PaidAmounts paid_weights(Db *db) {
    PaidAmounts weights = {0};
    for (Query *row = db_query(db, SQL_READ_COST_WEIGHTS); query_next(row);)
        weights = (PaidAmounts){
            {row_real(row, "per_millicore"), row_real(row, "per_byte"), row_real(row, "per_gpu")}};
    return weights;
}

static double devices_in_unit(Db *db, Table *devices, const char *resource) {
    void **slot = table_slot(devices, resource);
    if (!*slot) {
        double *count = *slot = ARENA_NEW(devices->arena, double);
        for (Query *row = db_query(db, SQL_DEVICES_IN_UNIT, BIND_TEXT(":resource", resource));
             query_next(row);)
            *count = row_real(row, "devices");
    }
    return *(const double *)*slot;
}

PaidAmounts paid_amounts(Db *db, Table *devices, json_t *quantities) {
    PaidAmounts amounts = {0};
    const char *resource;
    json_t *value;
    json_object_foreach (quantities, resource, value) {
        /* A node's is [amount, text]. */
        const double amount =
            json_number_value(json_is_array(value) ? json_array_get(value, 0) : value);
        if (text_equal(resource, "cpu"))
            amounts.of[PAID_CPU] = amount;
        else if (text_equal(resource, "memory"))
            amounts.of[PAID_MEMORY] = amount;
        else if (strchr(resource, '/'))
            amounts.of[PAID_GPUS] += amount * devices_in_unit(db, devices, resource);
    }
    return amounts;
}
