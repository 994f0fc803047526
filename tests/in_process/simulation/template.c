#include "template.h"

#include <string.h>

json_t *template_vparse(const char *format, va_list arguments) {
    Arena scratch = {0};
    char *text = arena_vformat(&scratch, format, arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *value = memory_require(json_loads(text, 0, NULL));
    arena_free(&scratch);
    return value;
}

json_t *template_parse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_t *value = template_vparse(format, arguments);
    va_end(arguments);
    return value;
}

json_t *template_merge(json_t *object, json_t *patch) {
    if (!json_is_object(patch))
        return json_incref(patch);
    json_t *merged = json_is_object(object) ? json_copy(object) : json_object(), *value;
    const char *key;
    json_object_foreach (patch, key, value) {
        if (json_is_null(value))
            json_object_del(merged, key);
        else
            json_object_set_new(merged, key, template_merge(json_object_get(merged, key), value));
    }
    return merged;
}
