#include "observe/prices.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "decode/tabular.h"
#include "model/roles.h"
#include "observe/ingest.h"

static const double MAX_PRICE = 1e12;

static const TabularColumn COLUMNS[] = {
    {"type", "instancetype machinetype"},
    {"price", "hourly hourlyprice priceperhour ondemand ondemandprice"},
    {"per_core", "percpu pervcpu core"},
    {"per_gib", "gib pergb"},
    {"per_gpu", NULL},
    {"spot_price", "spot spothourly spothourlyprice spotpriceperhour"},
    {"spot_per_core", "spotpercpu spotpervcpu spotcore"},
    {"spot_per_gib", "spotgib spotpergb"},
    {"spot_per_gpu", NULL},
    {0},
};

static const char *const SIGNS[] = {"$", "€", "£", "¥", NO_BREAK_SPACE};

/* What a heading may call a part of a node, whether it gives that part's size or its rate. */
typedef struct {
    const char *rate, *words;
    bool is_counted; /* in eighths at the finest; of the others, no node has less than a tenth */
} Part;

static const Part PARTS[] = {
    {"per_core", " core cores cpu cpus vcpu vcpus vcore vcores "},
    {"per_gib", " gib gb memory mem ram memorygib memorygb ramgib ramgb "},
    {"per_gpu", " gpu gpus ", .is_counted = true},
};

/* "1,250" means 1250 in one country and 1.25 in another. */
static bool comma_is_ambiguous(const char *number, const char *comma) {
    return *number != '0' && comma - number <= 3 && strlen(comma + 1) == 3;
}

bool prices_parse_amount(Arena *arena, const char *text, double *amount) {
    char *number = arena_copy(arena, text);
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
        char *sign = strstr(number, SIGNS[i]);
        if (sign)
            memset(sign, ' ', strlen(SIGNS[i]));
    }
    number = text_trim(arena, number);
    char *comma = strchr(number, ',');
    if (comma && !comma_is_ambiguous(number, comma))
        *comma = '.';
    return text_to_real(number, amount) && *amount >= 0 && *amount <= MAX_PRICE;
}

static const Part *find_part(const char *word) {
    char spaced[32];
    snprintf(spaced, sizeof spaced, " %s ", word);
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        if (strstr(PARTS[i].words, spaced))
            return &PARTS[i];
    return NULL;
}

static bool has_currency_sign(const char *text) {
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (!text_equal(SIGNS[i], NO_BREAK_SPACE) && strstr(text, SIGNS[i]))
            return true;
    return false;
}

/* Brackets are ignored, so they may not change a heading's meaning. This says whether a word
 * in them starts with one of `starts`. */
static bool brackets_have(const char *heading, const char *starts) {
    Arena scratch = {0};
    const char *brackets = text_or(strchr(heading, '('), "");
    const Texts words = text_split(&scratch, starts, ' ');
    bool is_found = false;
    FOR_EACH (const char *, word, words)
        for (const char *at = brackets; (at = strcasestr(at, *word)); at++)
            is_found |= !isalpha((unsigned char)at[-1]);
    arena_free(&scratch);
    return is_found;
}

static bool refuse_size_or_rate(TabularHeading heading, const Part *part, Error *error) {
    return error_input(error,
                       "the column \"%.60s\" could be a size or a rate; name it %s if it is a rate "
                       "that adds to the price, and \"size\" if it is not",
                       heading.text, part->rate);
}

static bool check_heading(TabularHeading heading, Error *error) {
    const Part *part = find_part(heading.word);
    if (!heading.column || heading.column == COLUMNS)
        return true;
    if (brackets_have(heading.text, "sec min day daily week mo year yr annu cent %"))
        return error_input(error, "\"%.60s\" is not in whole currency units per hour",
                           heading.text);
    if (!strstr(heading.column->name, "per_") &&
        brackets_have(heading.text, "core cpu vcpu gib gb gpu") &&
        !brackets_have(heading.text, "incl with"))
        return error_input(error,
                           "the column \"%.60s\" could be a node's price or a rate; name it %s if "
                           "it is the first, and per_core, per_gib or per_gpu if not",
                           heading.text, heading.column->name);
    return !part || has_currency_sign(heading.text) || refuse_size_or_rate(heading, part, error);
}

/* Clouds sell eighths and sixths of a GPU, and round the second. */
static bool is_share_of_a_device(double amount) {
    return fmod(amount, 0.125) == 0 || (amount > 0.1 && fabs(remainder(amount, 1.0 / 6)) < 0.004);
}

/* Vendors' tables have a column of each size, which is skipped. A rate must not be. */
static bool check_skipped_cell(TabularHeading heading, const char *cell, Error *error) {
    const Part *part = find_part(heading.word);
    Arena scratch = {0};
    double amount = 0;
    bool is_amount = part && prices_parse_amount(&scratch, cell, &amount) && amount > 0;
    arena_free(&scratch);
    bool is_size =
        !is_amount || (!has_currency_sign(cell) && !has_currency_sign(heading.text) &&
                       (part->is_counted ? is_share_of_a_device(amount) : amount >= 0.1));
    return is_size || refuse_size_or_rate(heading, part, error);
}

static bool read_rates(Arena *scratch, const json_t *row, json_t *rates, Error *error) {
    for (const TabularColumn *column = COLUMNS + 1; column->name; column++) {
        const char *text = text_or(json_text_at(row, column->name), "");
        double amount;
        if (!json_at(row, column->name))
            continue;
        if (!prices_parse_amount(scratch, text, &amount))
            return error_input(error,
                               "its %s, \"%.40s\", is not an unambiguous amount such as 0.192",
                               column->name, text);
        /* An unquoted 0,192 is two cells. */
        const json_t *regular = text_starts_with(column->name, "spot_")
                                    ? json_at(rates, column->name + strlen("spot_"))
                                    : NULL;
        if (regular && amount > json_real_value(regular))
            return error_input(
                error, "its %s, %.40s, is above the regular one; are its cells out of place?",
                column->name, text);
        json_put_new(rates, column->name, json_real(amount));
    }
    return json_object_size(rates) || error_input(error, "it has no price");
}

static bool on_row(void *prices, json_t *row, Error *error) {
    Arena scratch = {0};
    char *type = arena_copy(&scratch, json_text_at(row, "type"));
    for (char *c = type; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    json_t *rates = json_object();
    bool ok = read_rates(&scratch, row, rates, error) &&
              (!json_at(prices, type) || json_equal(json_at(prices, type), rates) ||
               error_input(error, "an earlier row gives it other prices"));
    json_put_new(prices, type, rates);
    arena_free(&scratch);
    return ok;
}

json_t *prices_load(const char *path, Error *error) {
    json_t *prices = json_object();
    const TabularFormat format = {COLUMNS,       .skips_other_columns = true, on_row, prices,
                                  check_heading, check_skipped_cell};
    if (tabular_read(path, &format, error))
        return prices;
    json_decref(prices);
    error_prepend(error, "--prices");
    return NULL;
}

const StoredObservation PRICE_LIST = {ROLE_PRICES, "plimsoll.io", "PriceList", "", "prices"};

void prices_stage(Staging *staging, json_t *prices) {
    if (!prices)
        return;
    Observation list = {PRICE_LIST.role,
                        PRICE_LIST.api_group,
                        PRICE_LIST.kind,
                        PRICE_LIST.namespace,
                        PRICE_LIST.name,
                        .metadata = json_object(),
                        .spec = json_incref(prices),
                        .status = json_object()};
    staging_replace(staging, &list);
    ingest_release(&list);
}
