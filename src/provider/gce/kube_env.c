#include "provider/gce/kube_env.h"

#include <string.h>
#include <yaml.h>

#include "base/text.h"

#define RESERVE_FLAG "--kube-reserved="

/* Compute Engine allows a value 256 KB. libyaml's time is quadratic in the other two. */
enum {
    MAX_KIB = 512,
    MAX_DEPTH = 100,
    MAX_ANCHORS = 100, /* anchors, aliases and directives */
};

static const char *const NAMES[] = {
    "node_labels",
    "node_taints",
    "kube_reserved",
    "os",
    "os_distribution",
    "arch",
    "evictionHard",
    "extended_resources",
    "ephemeral_storage_local_ssd_count",
    "BLOCK_EPH_STORAGE_BOOT_DISK",
    "autoscaling_options",
};

static const TextPair OLD_VARIABLES[] = {{"node_labels", "NODE_LABELS"},
                                         {"node_taints", "NODE_TAINTS"},
                                         {"kube_reserved", "KUBELET_TEST_ARGS"}};

typedef struct {
    Arena scratch;
    json_t *vars, *old;
    const char *vars_problem;
    size_t bytes_read;   /* of the variables that are used, with aliases expanded */
    const char *overrun; /* a name whose value has swallowed other variables */
} Settings;

const char *kube_env_old_variable(const char *name) {
    for (size_t i = 0; i < COUNT_OF(OLD_VARIABLES); i++)
        if (text_equal(name, OLD_VARIABLES[i].before))
            return OLD_VARIABLES[i].after;
    return NULL;
}

static bool is_used(const char *name) {
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (text_equal(name, NAMES[i]))
            return true;
    return false;
}

static void add_value(Settings *settings, json_t *map, const char *name, const char *value) {
    static const char WRAPPING[] = " \t\r\n'\"";
    value += strspn(value, WRAPPING);
    size_t length = strlen(value);
    while (length && strchr(WRAPPING, value[length - 1]))
        length--;
    /* No valid value has ": ", but one that runs on through a stray quote or indent does. */
    if (strstr(value, ": "))
        settings->overrun = name;
    if (!json_at(map, name))
        json_object_set_new(map, name, json_array());
    json_array_append_new(json_at(map, name),
                          json_text(arena_copy_part(&settings->scratch, value, length)));
}

/* "name=value;name=value". A stray part is quoted only if it is a name that is known to be safe. */
static void read_vars(Settings *settings, const char *text) {
    Arena *scratch = &settings->scratch;
    const Texts parts = text_split(scratch, text, ';');
    for (size_t i = 0; i < parts.count; i++) {
        const TextPair pair = text_cut(scratch, parts.items[i], '=');
        if (pair.after && is_used(pair.before))
            add_value(settings, settings->vars, pair.before, pair.after);
        else if (!pair.after && !settings->vars_problem)
            settings->vars_problem =
                is_used(pair.before) ? arena_format(scratch, "%s has no \"=\"", pair.before)
                                     : arena_format(scratch, "its part %zu has no \"=\"", i + 1);
    }
}

static void read_kubelet_flags(Settings *settings, const char *text) {
    for (const char *at = text; (at = strstr(at, RESERVE_FLAG));) {
        at += strlen(RESERVE_FLAG);
        size_t length = strcspn(at, " \t\r\n");
        add_value(settings, settings->old, "kube_reserved",
                  arena_copy_part(&settings->scratch, at, length));
        at += length;
    }
}

/* YAML's null is the empty text. */
static const char *scalar_text(const yaml_node_t *node) {
    if (node->type != YAML_SCALAR_NODE)
        return NULL;
    const char *text = (const char *)node->data.scalar.value;
    return text_equal(text, "null") || text_equal(text, "~") ? "" : text;
}

static const char *too_large(Settings *settings) {
    return arena_format(&settings->scratch, "it is larger than %d KiB", MAX_KIB);
}

/* Returns a problem, or NULL. Unlike a snapshot, a kube-env may repeat a key. */
static const char *read_variables(Settings *settings, yaml_document_t *document) {
    const yaml_node_t *root = yaml_document_get_root_node(document);
    if (!root)
        return NULL;
    if (root->type != YAML_MAPPING_NODE)
        return "it should be a YAML map, with a colon and a space after each name";
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start;
         pair < root->data.mapping.pairs.top; pair++) {
        const char *key = scalar_text(yaml_document_get_node(document, pair->key));
        const char *value = scalar_text(yaml_document_get_node(document, pair->value));
        const char *name = NULL;
        for (size_t i = 0; i < COUNT_OF(OLD_VARIABLES); i++)
            if (text_equal(key, OLD_VARIABLES[i].after))
                name = OLD_VARIABLES[i].before;
        if (!name && !text_equal(key, "AUTOSCALER_ENV_VARS"))
            continue;
        if (!value)
            return arena_format(&settings->scratch, "its %s should be text", key);
        settings->bytes_read += strlen(value);
        if (settings->bytes_read > (size_t)MAX_KIB << 10)
            return too_large(settings);
        if (!name)
            read_vars(settings, value);
        else if (text_equal(name, "kube_reserved"))
            read_kubelet_flags(settings, value);
        else
            add_value(settings, settings->old, name, value);
        if (settings->overrun)
            return arena_format(&settings->scratch,
                                "the value for %s seems to run on into another variable",
                                settings->overrun);
    }
    return NULL;
}

static void start_parser(yaml_parser_t *parser, const char *text) {
    if (!yaml_parser_initialize(parser))
        memory_exhausted();
    yaml_parser_set_input_string(parser, (const unsigned char *)text, strlen(text));
}

/* Returns the limit that the text exceeds, or NULL. The loader reports bad syntax. */
static const char *check_limits(Settings *settings, const char *text) {
    if (strlen(text) > (size_t)MAX_KIB << 10)
        return too_large(settings);
    yaml_parser_t parser;
    start_parser(&parser, text);
    int anchors = 0;
    bool is_too_deep = false;
    for (yaml_token_t token; !is_too_deep && yaml_parser_scan(&parser, &token) && token.type;) {
        anchors += token.type == YAML_ANCHOR_TOKEN || token.type == YAML_ALIAS_TOKEN ||
                   token.type == YAML_TAG_DIRECTIVE_TOKEN;
        is_too_deep = parser.flow_level > MAX_DEPTH;
        yaml_token_delete(&token);
    }
    yaml_parser_delete(&parser);
    if (is_too_deep)
        return arena_format(&settings->scratch, "it is nested more than %d deep", MAX_DEPTH);
    return anchors > MAX_ANCHORS
               ? arena_format(&settings->scratch, "it has more than %d anchors and aliases",
                              MAX_ANCHORS)
               : NULL;
}

static const char *read_yaml(Settings *settings, const char *text) {
    const char *problem = check_limits(settings, text);
    if (problem)
        return problem;
    yaml_parser_t parser;
    yaml_document_t document;
    start_parser(&parser, text);
    if (yaml_parser_load(&parser, &document)) {
        problem = read_variables(settings, &document);
        yaml_document_delete(&document);
    } else {
        problem = arena_format(&settings->scratch, "line %zu is not valid YAML: %s",
                               parser.problem_mark.line + 1, text_or(parser.problem, "no memory"));
    }
    yaml_parser_delete(&parser);
    return problem;
}

json_t *kube_env_read(const char *text) {
    Settings settings = {.vars = json_object(), .old = json_object()};
    json_t *result = json_object();
    const char *problem = read_yaml(&settings, text);
    json_put_text(result, "problem", problem);
    if (!problem) {
        json_put_text(result, "vars_problem", settings.vars_problem);
        json_put(result, "vars", settings.vars_problem ? NULL : settings.vars);
        json_put(result, "old", settings.old);
    }
    json_decref(settings.vars);
    json_decref(settings.old);
    arena_free(&settings.scratch);
    return result;
}
