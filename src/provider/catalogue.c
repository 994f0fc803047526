#include "provider/catalogue.h"

#include <ctype.h>
#include <string.h>

#include "base/digest.h"
#include "base/quantity.h"
#include "base/table.h"
#include "base/text.h"
#include "decode/decode.h"
#include "decode/tabular.h"
#include "model/labels.h"

enum {
    DEFAULT_MAX_SIZE = 100,
    MAX_OFFERS = 5000,
    MAX_TYPE_IN_NAME = 28,     /* leaves room for the suffixes of Machines and instances */
    MIN_MEMORY_BYTES = 1 << 24 /* below this, the unit must have been left out */
};

static const TabularColumn COLUMNS[] = {
    {"type", "instancetype machinetype"},
    {"template", "infrastructuretemplate instancetemplate"},
    {"copy", "group grouptocopy"},
    {"provider_spec", NULL},
    {"cpu", "cpus vcpu vcpus cores"},
    {"memory", NULL},
    {"gpus", "gpu"},
    {"zone", NULL},
    {"max", "maxsize"},
    {"note", "notes comment"},
    {0},
};

typedef struct {
    Arena *arena;
    OfferCheck *check_offer;
    Catalogue *catalogue;
    Table group_names;
} Loading;

static const char *name_group(Arena *arena, const Offer *offer) {
    char *type = arena_format(arena, "%.*s", MAX_TYPE_IN_NAME, offer->type);
    for (char *c = type; *c; c++)
        *c = isalnum((unsigned char)*c) ? (char)tolower((unsigned char)*c) : '-';
    /* Where clusters share a project, only the template tells their groups apart. */
    const char *identity =
        arena_format(arena, "%s %s %s", offer->type, text_or(offer->copy, offer->template),
                     text_or(offer->zone, ""));
    return arena_format(arena, "plimsoll-%s-%.6s", type, digest_hex(arena, digest_of(identity)));
}

static bool check_amount(const char *column, const char *text, int64_t least, const char *example,
                         Error *error) {
    int64_t amount;
    return !text || (quantity_parse(text, quantity_scale_of(column), &amount) && amount >= least) ||
           error_input(error, "its %s, \"%.40s\", should be a quantity such as %s", column, text,
                       example);
}

static bool check_count(const char *column, const char *text, int64_t least, int64_t *count,
                        Error *error) {
    return !text || (text_to_integer(text, count) && *count >= least && *count <= INT32_MAX) ||
           error_input(error, "its %s, \"%.40s\", should be a whole number from %d up", column,
                       text, (int)least);
}

/* In CSV, the cell holds the map as YAML text. */
static bool read_provider_spec(Arena *arena, json_t *cell, Offer *offer, Error *error) {
    if (!cell)
        return true;
    const char *text = json_string_value(cell);
    json_t *spec = text ? decode_single(text, strlen(text), error) : json_incref(cell);
    if (json_is_object(spec))
        offer->provider_spec = json_canonical(arena, spec);
    json_decref(spec);
    return offer->provider_spec ||
           error_input(error,
                       "its provider_spec should be a map, such as {instanceType: m6i.large}");
}

static bool on_row(void *context, json_t *row, Error *error) {
    Loading *loading = context;
    Arena *arena = loading->arena;
    for (const TabularColumn *column = COLUMNS; column->name; column++)
        if (json_at(row, column->name) && !json_text_at(row, column->name) &&
            !text_equal(column->name, "provider_spec"))
            return error_input(error, "its %s should be one value", column->name);
    Offer offer = {arena_copy(arena, json_text_at(row, "type")),
                   .template = arena_copy(arena, json_text_at(row, "template")),
                   .max_size = DEFAULT_MAX_SIZE,
                   .copy = arena_copy(arena, json_text_at(row, "copy")),
                   .cpu = arena_copy(arena, json_text_at(row, "cpu")),
                   .memory = arena_copy(arena, json_text_at(row, "memory")),
                   .gpus = arena_copy(arena, json_text_at(row, "gpus")),
                   .zone = arena_copy(arena, json_text_at(row, "zone"))};
    if (!label_value_is_valid(offer.type))
        return error_input(error, "a type may hold only letters, digits, '-', '_' and '.'");
    if (!check_amount("cpu", offer.cpu, 1, "4 or 500m", error) ||
        !check_amount("memory", offer.memory, MIN_MEMORY_BYTES, "16Gi, with its unit", error) ||
        !check_count("gpus", offer.gpus, 0, &(int64_t){0}, error) ||
        !check_count("max", json_text_at(row, "max"), 1, &offer.max_size, error) ||
        !read_provider_spec(arena, json_at(row, "provider_spec"), &offer, error) ||
        !loading->check_offer(&offer, error))
        return false;
    offer.group_name = name_group(arena, &offer);
    void **earlier = table_slot(&loading->group_names, offer.group_name);
    if (*earlier)
        return error_input(error, "an earlier row offers it for the same group or zone");
    *earlier = loading;
    LIST_PUSH(arena, *loading->catalogue, offer);
    return loading->catalogue->count <= MAX_OFFERS ||
           error_input(error, "a catalogue may have up to %d rows", MAX_OFFERS);
}

bool catalogue_read(const char *path, OfferCheck *check_offer, Arena *arena, Catalogue *catalogue,
                    Error *error) {
    Loading loading = {arena, check_offer, catalogue, {arena}};
    bool ok =
        tabular_read(path, &(TabularFormat){COLUMNS, .on_row = on_row, .context = &loading}, error);
    table_free(&loading.group_names);
    return ok || error_wrap(error, "--machine-catalogue");
}
