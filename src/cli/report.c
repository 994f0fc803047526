#include "report/report.h"

#include <string.h>

#include "base/text.h"
#include "cli/commands.h"
#include "report/destination.h"

bool command_report(Flags *flags, Error *error) {
    if (text_is_empty(flags->out))
        return error_input(error, "report needs --out FILE.html, or --out - for standard output");
    Store store;
    Html page = {0};
    bool ok =
        commands_open_for_reading(flags, &store, error) &&
        destination_check(flags->out, store.path, error) &&
        report_write(&page, store.db, basename(store.path), flags->since, flags->until, error);
    /* First, so that a slow pipe does not keep a checkpoint waiting. */
    ok = commands_close(&store, error) && ok && destination_write(flags->out, &page, error);
    html_free(&page);
    return ok;
}
