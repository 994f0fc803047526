#include "base/quantity.h"
#include "base/text.h"
#include "cli/commands.h"
#include "rightsize/recommender.h"
#include "sql.h"

/* The view uses the default percentile and margin. This recomputes the row from the flags. */
static void apply_policy(const SizingPolicy *policy, const Recommender *recommender, json_t *row) {
    Workload workload = {text_or(json_text_at(row, "namespace"), ""),
                         json_text_at(row, "workload")};
    const ContainerUsage *container =
        recommender_find(recommender, (Workloads){&workload, 1}, json_text_at(row, "container"));
    if (!container)
        return;
    const Resource resource = resource_named(json_text_at(row, "resource"));
    const bool is_known = json_is_integer(json_at(row, "freed"));
    const int64_t usage = container->of[resource].usage;
    int64_t lowest = recommendation_floor(&container->of[resource], resource, policy), freed;
    if (is_known) /* The floor limits a decrease, but never causes an increase. */
        lowest = MIN(lowest, json_integer_at(row, "declared_request"));
    const int64_t recommended = MAX(policy_recommend(policy, usage), lowest);
    json_put_integer(row, "usage", usage);
    json_put_integer(row, "recommended", recommended);
    if (is_known &&
        !__builtin_mul_overflow(json_integer_at(row, "pods"),
                                json_integer_at(row, "declared_request") - recommended, &freed))
        json_put_integer(row, "freed", freed);
}

/* Memory is rounded to MiB, since nobody reads 1288490188 at a glance. */
static const char *readable(Arena *arena, Resource resource, int64_t amount) {
    const int64_t MIB = 1 << 20, size = llabs(amount);
    int64_t rounded = resource == MEMORY && size > MIB ? (size + MIB / 2) / MIB * MIB : size;
    return arena_format(arena, "%s%s", amount < 0 ? "-" : "",
                        quantity_format(arena, resource_name(resource), rounded));
}

static void print_table(Arena *arena, json_t *rows) {
    static const char *const AMOUNTS[][2] = {{"declared_request", "request"},
                                             {"declared_limit", "limit"},
                                             {"usage", "usage"},
                                             {"peak", "peak"},
                                             {"recent_peak", "recent"},
                                             {"recommended", "recommended"},
                                             {"freed", "freed"}};
    const double GIB = 1 << 30;
    double freed[RESOURCES] = {0}, needed[RESOURCES] = {0};
    size_t i, unknown = 0;
    json_t *row;
    json_array_foreach (rows, i, row) {
        Resource resource = resource_named(json_text_at(row, "resource"));
        double amount = (double)json_integer_at(row, "freed");
        freed[resource] += MAX(amount, 0);
        needed[resource] += MAX(-amount, 0);
        unknown += json_is_null(json_at(row, "freed"));
        json_put(row, "level", json_at(row, "escalation_level"));
        for (size_t j = 0; j < COUNT_OF(AMOUNTS); j++)
            if (json_is_integer(json_at(row, AMOUNTS[j][0])))
                json_put_text(row, AMOUNTS[j][1],
                              readable(arena, resource, json_integer_at(row, AMOUNTS[j][0])));
    }
    output_table(rows, "namespace workload container resource request limit usage peak recent "
                       "recommended samples level pods freed");
    putchar('\n');
    if (unknown < json_array_size(rows))
        output_line("Lower requests would free %.1f cores and %.1f GiB. Higher ones would take "
                    "%.1f cores and %.1f GiB.",
                    freed[CPU] / 1000, freed[MEMORY] / GIB, needed[CPU] / 1000,
                    needed[MEMORY] / GIB);
    if (unknown)
        output_line(
            "For %zu row%s, neither the latest pass nor kube-state-metrics says what is declared.",
            unknown, text_plural((int64_t)unknown));
}

static void print_nothing(Db *db, const SizingFlags *sizing) {
    output_line("No usage of such workloads yet; `plimsoll collect` gathers it.");
    Query *row =
        db_query(db, SQL_OTHER_KEYINGS, BIND_TEXT(":keyed_by", sizing->policy.workload_key.text));
    while (query_next(row))
        output_line("There is some that was collected with %s.", row_text(row, "flags"));
}

static bool show_recommendations(Flags *flags, Db *db, Error *error) {
    const SizingPolicy *policy = &flags->sizing.policy;
    Recommender *recommender = recommender_load(db, &policy->workload_key, policy->percentile);
    Query *query =
        db_query(db, SQL_LIST_RECOMMENDATIONS, BIND_TEXT(":keyed_by", policy->workload_key.text),
                 BIND_TEXT(":namespace", flags->sizing.namespace));
    json_t *rows = query_all_rows(query), *row;
    size_t i;
    json_array_foreach (rows, i, row)
        apply_policy(policy, recommender, row);
    bool ok = db_check(db, error);
    if (ok && !output_as_data(flags->output, rows, query_columns(query))) {
        if (json_array_size(rows))
            print_table(&flags->arena, rows);
        else
            print_nothing(db, &flags->sizing);
    }
    json_decref(rows);
    recommender_free(recommender);
    return ok;
}

bool command_recommend(Flags *flags, Error *error) {
    Store store = {.lock = -1};
    bool ok = sizing_flags_settle(&flags->sizing, &flags->arena, error) &&
              commands_open_for_reading(flags, &store, error) &&
              show_recommendations(flags, store.db, error);
    return commands_close(&store, error) && ok;
}
