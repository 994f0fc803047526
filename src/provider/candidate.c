#include "provider/candidate.h"

#include "base/text.h"

enum {
    MAX_FIELD_BYTES = 330, /* "label:" and the longest valid key fit */
    MAX_RAW_VALUE_BYTES = 300
};

json_t *candidate_append(Arena *scratch, json_t *candidates, const char *field, const char *source,
                         const char *source_key, const char *raw_value) {
    json_t *candidate = json_object();
    json_put_text(candidate, "field", arena_format(scratch, "%.*s", MAX_FIELD_BYTES, field));
    json_put_text(candidate, "source", source);
    json_put_text(candidate, "source_key", source_key);
    json_put_text(candidate, "raw_value",
                  arena_format(scratch, "%.*s", MAX_RAW_VALUE_BYTES, text_or(raw_value, "")));
    json_array_append_new(candidates, candidate);
    return candidate;
}
