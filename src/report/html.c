#include "report/html.h"

#include <assert.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

enum {
    LONGEST_TEXT = 2000 /* bytes; an annotation may have 256 KiB */
};

/* Returns the length of the character at `text`, or 0 if it is not UTF-8. */
static size_t decode_character(const unsigned char *text, uint32_t *code) {
    static const uint32_t LEAST[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = *text;
    if (*text < 0x80)
        return 1;
    if (*text < 0xc0 || *text >= 0xf8)
        return 0;
    size_t length = *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3fU);
    }
    bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < LEAST[length] || *code > 0x10ffff || is_surrogate ? 0 : length;
}

/* Control characters, and those that would make the text after them read backwards. */
static bool is_invisible(uint32_t code) {
    return (code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7f && code <= 0x9f) ||
           (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static void write_text(Buffer *out, const char *text) {
    static const char *const ENTITIES[] = {
        ['"'] = "&quot;", ['&'] = "&amp;", ['\''] = "&#39;", ['<'] = "&lt;", ['>'] = "&gt;"};
    for (const char *at = text; at && *at;) {
        if (at - text >= LONGEST_TEXT) {
            buffer_format(out, "… (%zu more bytes)", strlen(at));
            return;
        }
        uint32_t code;
        size_t length = decode_character((const unsigned char *)at, &code);
        if (!length)
            buffer_format(out, "\\x%02x", (unsigned char)*at);
        else if (is_invisible(code))
            buffer_format(out, "\\u%04x", code);
        else if (code <= '>' && ENTITIES[code])
            buffer_format(out, "%s", ENTITIES[code]);
        else
            buffer_append(out, at, length);
        at += length ? length : 1;
    }
}

/* `at` follows a percent sign. Returns what follows the conversion. */
static const char *write_argument(Buffer *out, const char *at, va_list *arguments) {
    int precision = 6;
    if (*at == '.') {
        precision = at[1] - '0';
        at += 2;
    }
    size_t modifiers = strspn(at, "lz");
    switch (at[modifiers]) {
    case 's':
        write_text(out, va_arg(*arguments, const char *));
        break;
    case 'd':
        buffer_format(
            out, "%jd",
            (intmax_t)(modifiers ? va_arg(*arguments, int64_t) : va_arg(*arguments, int)));
        break;
    case 'u':
        assert(*at == 'z');
        buffer_format(out, "%zu", va_arg(*arguments, size_t));
        break;
    case 'f':
    case 'g':
        buffer_format(out, *at == 'f' ? "%.*f" : "%.*g", precision, va_arg(*arguments, double));
        break;
    default:
        assert(*at == '%');
        buffer_append(out, "%", 1);
    }
    return at + modifiers + 1;
}

void html(Html *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (const char *at = format; *at;) {
        size_t length = strcspn(at, "%");
        buffer_append(&page->markup, at, length);
        at += length;
        if (*at)
            at = write_argument(&page->markup, at + 1, &arguments);
    }
    va_end(arguments);
}

size_t html_size(const Html *page) {
    return page->markup.length;
}

void html_free(Html *page) {
    buffer_free(&page->markup);
}
