#include "provider/group_options.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/text.h"

static const struct {
    const char *name, *flag;
    bool is_duration;
} OPTIONS[] = {
    {"maxnodeprovisiontime", "max-node-provision-time", true},
    {"maxnodestartuptime", "max-node-startup-time", true},
    {"scaledownunneededtime", "scale-down-unneeded-time", true},
    {"scaledownunreadytime", "scale-down-unready-time", true},
    {"scaledownutilizationthreshold", "scale-down-utilization-threshold", false},
    {"scaledowngpuutilizationthreshold", "scale-down-gpu-utilization-threshold", false},
};

void group_options_read(json_t *spec, const json_t *given, const char *prefix) {
    Arena scratch = {0};
    json_t *options = json_object(), *ignored = json_object();
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++) {
        const char *key = arena_format(&scratch, "%s%s", prefix, OPTIONS[i].name);
        char *text = text_trim(&scratch, text_or(json_text_at(given, key), ""));
        for (char *c = text; *c; c++)
            *c = (char)tolower((unsigned char)*c);
        int64_t seconds;
        double share;
        if (OPTIONS[i].is_duration && clock_parse_duration(text, &seconds))
            json_put_integer(options, OPTIONS[i].flag, seconds);
        else if (!OPTIONS[i].is_duration && text_to_real(text, &share))
            json_put_new(options, OPTIONS[i].flag, json_real(share));
        else
            json_put_text(ignored, key, arena_format(&scratch, "%.60s", text));
    }
    json_put_new(spec, "options", options);
    json_put_new(spec, "ignored_options", ignored);
    arena_free(&scratch);
}
