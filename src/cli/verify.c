#include "store/verify.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "store/format.h"

static void print_result(Flags *flags, const Verification *result, const char *damage) {
    const char *head = damage ? NULL : digest_hex(&flags->arena, result->head);
    json_t *row =
        json_pack("{sb so? ss? sI sI so?}", "ok", !damage, "damage", json_text(damage), "head",
                  head, "rows", (json_int_t)result->rows, "seals", (json_int_t)result->seals,
                  "unsealed_run", result->unsealed_run ? json_integer(result->unsealed_run) : NULL);
    if (output_object_as_data(flags->output, row) || damage)
        return;
    if (flags->prints_head) {
        output_line("%s", head);
        return;
    }
    output_line("The record is sound: %" PRId64 " rows under %" PRId64 " seals%s.", result->rows,
                result->seals, flags->head ? ", and the chain contains the given head" : "");
    if (result->unsealed_run)
        output_line("Run %" PRId64 " has not ended, so its rows are not sealed yet.",
                    result->unsealed_run);
    output_line("Head: %s", head);
}

bool command_verify(Flags *flags, Error *error) {
    Digest head;
    if (flags->head && !digest_parse_hex(text_trim(&flags->arena, flags->head), &head))
        return error_input(error, "--head: \"%s\" is not the 64 hex digits that --print-head gives",
                           flags->head);
    Store store = {.lock = -1};
    const char *path = commands_database_path(flags, error);
    bool ok = path && store_open_for_checking(&store, path, error);
    if (ok && store.version < FORMAT_WITH_CHAIN)
        log_warning(
            "%s has no chain until its next pass, so changes to its rows cannot be detected",
            store.path);
    if (ok) {
        Verification result;
        ok = verify_file(store.db, flags->head ? &head : NULL, &result, error);
        if (ok && result.has_other_views)
            log_warning("the views of %s are another version's, and were not checked; the next "
                        "pass replaces them",
                        path);
        print_result(flags, &result, ok ? NULL : error->message);
    }
    store_close(&store);
    return ok;
}
