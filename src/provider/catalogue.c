#include "provider/catalogue.h"

#include <ctype.h>
#include <string.h>

#include "base/digest.h"
#include "base/quantity.h"
#include "base/text.h"
#include "decode/decode.h"
#include "decode/tabular.h"
#include "model/labels.h"

enum {
    DEFAULT_MAX_SIZE = 100,
    MOST_OFFERS = 500,
    TYPE_IN_NAME = 28,     /* leaves room for the suffixes of Machines and instances */
    LEAST_MEMORY = 1 << 24 /* below this, a unit was surely left out */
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
    bool is_for_gce;
    Catalogue *catalogue;
} Loading;

static const char *name_group(Arena *arena, const Offer *offer) {
    char *type = arena_format(arena, "%.*s", TYPE_IN_NAME, offer->type);
    for (char *c = type; *c; c++)
        *c = isalnum((unsigned char)*c) ? (char)tolower((unsigned char)*c) : '-';
    /* On GCE only the template tells one cluster's groups from another's. */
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

/* A cell of CSV holds it as text. */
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

static bool suits_provider(const Offer *offer, bool is_for_gce, Error *error) {
    if (is_for_gce &&
        (offer->copy || offer->provider_spec || offer->cpu || offer->memory || offer->gpus))
        return error_input(error, "on GCE a row has only a type, a template, a zone and a max");
    if (is_for_gce)
        return (offer->template && offer->zone) ||
               error_input(error, "it needs a template and a zone");
    if (offer->zone)
        return error_input(error, "a zone is only for GCE; copy a group that is in that zone");
    return (offer->copy && !offer->template != !offer->provider_spec) ||
           error_input(error, "it needs a group to copy, and either a template or a provider_spec");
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
        !check_amount("memory", offer.memory, LEAST_MEMORY, "16Gi, with its unit", error) ||
        !check_count("gpus", offer.gpus, 0, &(int64_t){0}, error) ||
        !check_count("max", json_text_at(row, "max"), 1, &offer.max_size, error) ||
        !read_provider_spec(arena, json_at(row, "provider_spec"), &offer, error) ||
        !suits_provider(&offer, loading->is_for_gce, error))
        return false;
    offer.group_name = name_group(arena, &offer);
    FOR_EACH (const Offer, earlier, *loading->catalogue)
        if (text_equal(earlier->group_name, offer.group_name))
            return error_input(error, "an earlier row offers it for the same group or zone");
    LIST_PUSH(arena, *loading->catalogue, offer);
    return loading->catalogue->count <= MOST_OFFERS ||
           error_input(error, "a catalogue may have up to %d rows", MOST_OFFERS);
}

bool catalogue_load(const char *path, bool is_for_gce, Arena *arena, Catalogue *catalogue,
                    Error *error) {
    Loading loading = {arena, is_for_gce, catalogue};
    return tabular_read(path, &(TabularFormat){COLUMNS, .on_row = on_row, .context = &loading},
                        error) ||
           error_wrap(error, "--machine-catalogue");
}
