#include "observe/prices.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "decode/sheet.h"
#include "observe/ingest.h"

static const double HIGHEST_PRICE = 1e12;

static const SheetColumn COLUMNS[] = {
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

/* "1,250" is a thousand and more in one country, and little more than one in another. */
static bool comma_is_ambiguous(const char *number, const char *comma) {
    return *number != '0' && comma - number <= 3 && strlen(comma + 1) == 3;
}

bool prices_parse_amount(Arena *arena, const char *text, double *amount) {
    static const char *const SIGNS[] = {"$", "€", "£", "¥", NO_BREAK_SPACE};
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
    return text_to_real(number, amount) && *amount >= 0 && *amount <= HIGHEST_PRICE;
}

static bool read_rates(Arena *scratch, const json_t *row, json_t *rates, Error *error) {
    for (const SheetColumn *column = COLUMNS + 1; column->name; column++) {
        const char *text = text_or(json_text_at(row, column->name), "");
        double amount;
        if (!json_at(row, column->name))
            continue;
        if (!prices_parse_amount(scratch, text, &amount))
            return error_input(error, "its %s, \"%.40s\", is not plainly an amount such as 0.192",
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
    if (sheet_read(path, &(Sheet){COLUMNS, .skips_other_columns = true, on_row, prices}, error))
        return prices;
    json_decref(prices);
    error_prepend(error, "--prices");
    return NULL;
}

void prices_stage(Staging *staging, json_t *prices) {
    if (!prices)
        return;
    Observation list = {"prices",
                        "plimsoll.io",
                        "PriceList",
                        "",
                        "prices",
                        .metadata = json_object(),
                        .spec = json_incref(prices),
                        .status = json_object()};
    staging_replace(staging, &list);
    ingest_release(&list);
}
