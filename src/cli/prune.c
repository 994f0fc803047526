#include "store/prune.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "store/coverage.h"
#include "store/retention.h"

static void print_result(Flags *flags, Coverage coverage, int64_t kept_seconds,
                         const Pruned *pruned) {
    if (output_object_as_data(flags->output,
                              json_pack("{sI sI sI sI}", "rows", (json_int_t)pruned->rows,
                                        "pruned_through", (json_int_t)coverage.pruned_through,
                                        "bytes_before", (json_int_t)pruned->bytes_before,
                                        "bytes_after", (json_int_t)pruned->bytes_after)))
        return;
    if (pruned->rows)
        output_line("Pruned %" PRId64 " row%s, and the file went from %.1f MB to %.1f MB.",
                    pruned->rows, text_plural(pruned->rows), (double)pruned->bytes_before / 1e6,
                    (double)pruned->bytes_after / 1e6);
    else
        output_line("There was no row to drop.");
    if (pruned->jumped_seconds)
        output_line("A jump of %s between passes does not count towards the age of the history.",
                    clock_format_duration(&flags->arena, pruned->jumped_seconds));
    output_line("Now %s.", coverage_describe(&flags->arena, coverage));
    output_line("Passes keep cluster state %s.", retention_describe(&flags->arena, kept_seconds));
}

bool command_prune(Flags *flags, Error *error) {
    Store store;
    Pruned pruned;
    bool ok =
        commands_open_beside_passes(flags, &store, STORE_MUST_EXIST, error) &&
        prune_run(store.db, &SYSTEM_CLOCK,
                  (PruneOptions){flags->pass.retain_seconds, flags->pass.max_bytes, flags->reason},
                  &pruned, error);
    const Coverage coverage = ok ? coverage_read(store.db) : (Coverage){0};
    const int64_t kept_seconds = ok ? retention_read(store.db, RETENTION_OF_STATE) : 0;
    if (!commands_close(&store, error) || !ok)
        return false;
    print_result(flags, coverage, kept_seconds, &pruned);
    return true;
}
