#include "decode/syntax_hints.h"

#include <string.h>

#include "base/text.h"

enum {
    LINES_BEFORE = 3 /* YAML reads a mistake as text, and fails only at the next key */
};

static const TextPair INVISIBLE[] = {
    {NO_BREAK_SPACE, "a no-break space"},
    {"\u202f", "a no-break space"},
    {"\u200b", "a zero-width space"},
    {BYTE_ORDER_MARK, "a byte-order mark, as where files were joined"},
};

static const struct {
    const char *start, *name;
    HintSyntax syntax;
} OUT_OF_PLACE[] = {
    {"//", "//, but a comment in YAML starts with #", HINTS_FOR_YAML},
    {"/*", "/*, but a comment in YAML starts with #", HINTS_FOR_YAML},
    {"\t", "a tab, but YAML is indented with spaces", HINTS_FOR_YAML},
    {"#", "#, which is YAML; make the first line --- to have the file read so", HINTS_FOR_JSON},
    {"---", "---, which is YAML; make the first line --- to have the file read so", HINTS_FOR_JSON},
    {"\u201c", "a curly quote", HINTS_FOR_JSON | HINTS_FOR_YAML},
    {"```", "```, which is Markdown", HINTS_FOR_JSON | HINTS_FOR_YAML},
};

static bool starts_with(const char *text, size_t length, const char *start) {
    return length >= strlen(start) && memcmp(text, start, strlen(start)) == 0;
}

const char *syntax_hints_name_invisible(const char *text, size_t length) {
    for (size_t i = 0; i < COUNT_OF(INVISIBLE); i++)
        if (starts_with(text, length, INVISIBLE[i].before))
            return INVISIBLE[i].after;
    return NULL;
}

static const char *name_mistake(const char *text, size_t length, HintSyntax syntax) {
    for (size_t i = 0; i < COUNT_OF(OUT_OF_PLACE); i++)
        if (OUT_OF_PLACE[i].syntax & syntax && starts_with(text, length, OUT_OF_PLACE[i].start))
            return OUT_OF_PLACE[i].name;
    return syntax_hints_name_invisible(text, length);
}

bool syntax_hints_explain(const Input *input, size_t line, HintSyntax syntax, Error *error) {
    const char *at = input->chunk, *end = at + input->length;
    if (!input->bytes_before && starts_with(at, input->length, BYTE_ORDER_MARK))
        at += strlen(BYTE_ORDER_MARK);
    size_t first_line = syntax == HINTS_FOR_YAML ? line - MIN(line, LINES_BEFORE) : line;
    bool is_line_start = true, follows_punctuation = false;
    for (size_t here = input->lines_before + 1; at < end && here <= line; here += *at++ == '\n') {
        const size_t left = (size_t)(end - at);
        const char *mistake = here < first_line     ? NULL
                              : is_line_start       ? name_mistake(at, left, syntax)
                              : follows_punctuation ? syntax_hints_name_invisible(at, left)
                                                    : NULL;
        if (mistake)
            return error_input(error, "%s; line %zu has %s", error->message, here, mistake);
        is_line_start = *at == '\n' || (is_line_start && *at == ' ');
        follows_punctuation = *at == ':' || *at == '-' || *at == ',';
    }
    return false;
}
