#include <math.h>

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
    const int64_t recommended =
        recommendation_for(&container->of[resource], resource, policy,
                           is_known ? json_integer_at(row, "declared_request") : UNSET);
    int64_t freed;
    json_put_integer(row, "usage", usage);
    json_put_integer(row, "recommended", recommended);
    if (is_known &&
        !__builtin_mul_overflow(json_integer_at(row, "pods"),
                                json_integer_at(row, "declared_request") - recommended, &freed))
        json_put_integer(row, "freed", freed);
}

/* Of a core and a GiB, for an hour. */
typedef struct {
    bool are_known;
    double of[RESOURCES];
} UnitPrices;

static UnitPrices read_prices(Db *db) {
    UnitPrices prices = {0};
    for (Query *row = db_query(db, SQL_READ_RESOURCE_PRICES); query_next(row);)
        prices = (UnitPrices){
            true, {[CPU] = row_real(row, "per_core"), [MEMORY] = row_real(row, "per_gib")}};
    return prices;
}

static void add_saving(const UnitPrices *prices, json_t *row) {
    const Resource resource = resource_named(json_text_at(row, "resource"));
    const double units = (double)json_integer_at(row, "freed") / (resource == CPU ? 1000 : 1 << 30);
    json_object_set_new(row, "hourly_saving",
                        prices->are_known && json_is_integer(json_at(row, "freed"))
                            ? json_real(round(1e6 * units * prices->of[resource]) / 1e6)
                            : json_null());
}

static void print_savings(const UnitPrices *prices, const json_t *rows) {
    const double HOURS_PER_MONTH = 730;
    double saved = 0, spent = 0;
    size_t i;
    const json_t *row;
    json_array_foreach (rows, i, row) {
        const double saving = json_number_value(json_at(row, "hourly_saving"));
        saved += MAX(saving, 0);
        spent += MAX(-saving, 0);
    }
    output_line("At %.4f a core and %.4f a GiB an hour, the lower would save %.2f a month once "
                "nodes are removed, and the higher would cost %.2f.",
                prices->of[CPU], prices->of[MEMORY], saved * HOURS_PER_MONTH,
                spent * HOURS_PER_MONTH);
}

/* Memory is rounded to MiB, since nobody reads 1288490188 at a glance. */
static const char *readable(Arena *arena, Resource resource, int64_t amount) {
    const int64_t MIB = 1 << 20, size = llabs(amount);
    int64_t rounded = resource == MEMORY && size > MIB ? (size + MIB / 2) / MIB * MIB : size;
    return arena_format(arena, "%s%s", amount < 0 ? "-" : "",
                        quantity_format(arena, resource_name(resource), rounded));
}

static void print_table(Arena *arena, json_t *rows, const UnitPrices *prices) {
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
    output_table(
        rows, arena_format(arena,
                           "namespace workload container resource request limit usage peak recent "
                           "recommended samples level pods freed%s",
                           prices->are_known ? " hourly_saving" : ""));
    putchar('\n');
    if (unknown < json_array_size(rows))
        output_line("Lower requests would free %.1f cores and %.1f GiB. Higher ones would take "
                    "%.1f cores and %.1f GiB.",
                    freed[CPU] / 1000, freed[MEMORY] / GIB, needed[CPU] / 1000,
                    needed[MEMORY] / GIB);
    if (unknown < json_array_size(rows) && prices->are_known)
        print_savings(prices, rows);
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
    const UnitPrices prices = read_prices(db);
    json_array_foreach (rows, i, row) {
        apply_policy(policy, recommender, row);
        add_saving(&prices, row);
    }
    bool ok = db_check(db, error);
    if (ok && !output_as_data(flags->output, rows, query_columns(query))) {
        if (json_array_size(rows))
            print_table(&flags->arena, rows, &prices);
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
