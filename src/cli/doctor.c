#include "doctor/doctor.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/passes.h"

static int64_t count_with_status(const json_t *remarks, const char *status) {
    int64_t count = 0;
    for (size_t i = 0; i < json_array_size(remarks); i++)
        count += text_equal(json_text_at(json_array_get(remarks, i), "status"), status);
    return count;
}

static void drop_good_news(json_t *remarks) {
    for (size_t i = json_array_size(remarks); i-- > 0;)
        if (text_equal(json_text_at(json_array_get(remarks, i), "status"), "ok"))
            json_array_remove(remarks, i);
}

static void print_remarks(const json_t *remarks) {
    size_t i;
    const json_t *remark;
    json_array_foreach (remarks, i, remark) {
        const char *subject = json_text_at(remark, "subject");
        output_line("%-9s  %-13s  %s%s%s", json_text_at(remark, "status"),
                    json_text_at(remark, "check"), text_or(subject, ""), subject ? ": " : "",
                    json_text_at(remark, "detail"));
        if (json_text_at(remark, "mend"))
            output_line("%-9s  %13s  %s", "", "to mend:", json_text_at(remark, "mend"));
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
    json_t *remarks = doctor_examine(&options);
    int64_t problems = count_with_status(remarks, "problem");
    if (flags->quiet)
        drop_good_news(remarks);
    if (!output_as_data(flags->output, remarks, text_split(&flags->arena, REMARK_COLUMNS, ' ')))
        print_remarks(remarks);
    json_decref(remarks);
    return !problems ||
           error_failed(error, "found %" PRId64 " problem%s", problems, text_plural(problems));
}
