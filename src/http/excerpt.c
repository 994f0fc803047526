/* It stops at the first doubt and never takes up again, since nothing tells where an echo ends: a
 * quoted document has quotes of its own. docs/secrets.md states the rule, and changes with it. */
#include "http/excerpt.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdbool.h>
#include <string.h>

enum {
    LONGEST_EXCERPT = 500,
    TELLING_BYTES = 8, /* of a credential, whose echo may have been cut short */
};

#define NAME "[\\w.:/@-]*"
#define QUOTED_NAME "(?:\"" NAME "\"|'" NAME "')"

/* Where the sentences of Kubernetes, Google and Prometheus have the name of something. */
#define NAMING_PHRASE                                                                              \
    "^[\\w.-]+ (?:is forbidden|" QUOTED_NAME " (?:is forbidden|is invalid|not found|already))"     \
    "|fulfilled on [\\w.-]+ " QUOTED_NAME "|User \"[^\"\n]*\""                                     \
    "|(?:resource|API group|namespace|path|webhook|ValidatingAdmissionPolicy|binding|Quota"        \
    "|zone|Required|permission for|field|space of|parameter) " QUOTED_NAME                         \
    "|denied the request: \\[[a-z-]+\\]"                                                           \
    "|Post \"https://[\\w.-]+\\.svc:\\d+/[\\w/-]*\\?timeout=\\d+s\""                               \
    "|(?:in region|in zone|for project|disruption budget|exceeded quota:) [a-z0-9-]+"              \
    "|(?:requested|used|limited): (?:,?[\\w./-]+=\\d+[A-Za-z]{0,2})+"                              \
    "|(?:spec|metadata|status)(?:\\.[A-Za-z]+|\\[\\d+\\])+"                                        \
    "|(?:Pod|Node|Machine)(?:[A-Z][a-z]+)+"                                                        \
    "|constraints/compute\\.[A-Za-z]+"                                                             \
    "|invalid_(?:request|client|grant|scope)"

/* What follows one of these is a secret, however plain it looks. */
#define HERALD "(?i:password|passphrase|secret|bearer|basic|token:|key:|value:)"

#define WORD "[A-Za-z][a-z]{0,15}(?:'[st])?|[A-Z]{2,4}s?"
#define NUMBER "\\d{1,3}(?:[.,]\\d{1,3}){0,3}(?::\\d{1,5})?"
#define THEN_A_SPACE "[.,:;?!)]*(?: +|(?=\\n)|\\z)"

static const char HARMLESS_START[] =
    "^(?:(?!" HERALD ")\\(?(?:" NAMING_PHRASE "|" WORD "|" NUMBER ")" THEN_A_SPACE ")*+"
    "(?:" HERALD THEN_A_SPACE ")?";

static size_t harmless_length(const char *message, size_t length) {
    int code;
    PCRE2_SIZE offset;
    pcre2_code *pattern = memory_require(
        pcre2_compile((PCRE2_SPTR)HARMLESS_START, PCRE2_ZERO_TERMINATED, 0, &code, &offset, NULL));
    pcre2_match_data *match = memory_require(pcre2_match_data_create(1, NULL));
    bool matches = pcre2_match(pattern, (PCRE2_SPTR)message, length, 0, 0, match, NULL) > 0;
    length = matches ? pcre2_get_ovector_pointer(match)[1] : 0;
    pcre2_match_data_free(match);
    pcre2_code_free(pattern);
    return length;
}

const char *excerpt_of(Arena *arena, const char *message, const char *credential) {
    /* It reads past what it may keep, lest a value that was cut in two should pass for a word. */
    size_t length = harmless_length(message, strnlen(message, (size_t)2 * LONGEST_EXCERPT));
    const char *echo =
        credential ? memmem(message, length, credential, strnlen(credential, TELLING_BYTES)) : NULL;
    length = MIN(echo ? (size_t)(echo - message) : length, LONGEST_EXCERPT);
    return arena_format(arena, "%.*s%s", (int)length, message, message[length] ? "..." : "");
}
