#include "doctor/doctor.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/passes.h"

static int64_t count_with_status(const json_t *results, const char *status) {
    int64_t count = 0;
    for (size_t i = 0; i < json_array_size(results); i++)
        count += text_equal(json_text_at(json_array_get(results, i), "status"), status);
    return count;
}

static void drop_ok_results(json_t *results) {
    for (size_t i = json_array_size(results); i-- > 0;)
        if (text_equal(json_text_at(json_array_get(results, i), "status"), "ok"))
            json_array_remove(results, i);
}

static void print_results(const json_t *results) {
    size_t i;
    const json_t *result;
    json_array_foreach (results, i, result) {
        const char *subject = json_text_at(result, "subject");
        output_line("%-9s  %-13s  %s%s%s", json_text_at(result, "status"),
                    json_text_at(result, "check"), text_or(subject, ""), subject ? ": " : "",
                    json_text_at(result, "detail"));
        if (json_text_at(result, "mend"))
            output_line("%-9s  %13s  %s", "", "to fix:", json_text_at(result, "mend"));
    }
}

bool command_doctor(Flags *flags, Error *error) {
    if (!passes_check_flags(flags, error))
        return false;
    const DoctorOptions options = {
        .pass = flags->pass,
        .config = flags->config,
        .db_path = commands_database_path(flags, error),
        .makes_db_folder = !flags->db && text_is_empty(getenv("PLIMSOLL_DB")),
    };
    if (!options.db_path)
        return false;
    json_t *results = doctor_run(&options);
    int64_t problems = count_with_status(results, "problem");
    if (flags->quiet)
        drop_ok_results(results);
    if (!output_as_data(flags->output, results, text_split(&flags->arena, DOCTOR_COLUMNS, ' ')))
        print_results(results);
    json_decref(results);
    return !problems ||
           error_failed(error, "found %" PRId64 " problem%s", problems, text_plural(problems));
}
