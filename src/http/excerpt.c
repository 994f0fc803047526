/* A message is cut at the first possible value and never resumed, since nothing tells where an echo
 * ends: a quoted document has quotes of its own. docs/guide/safety.md#secrets states the rule, and
 * changes with it. */
#include "http/excerpt.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

enum {
    LONGEST_EXCERPT = 500,
    LONGEST_CODE = 64,
    CREDENTIAL_PREFIX_BYTES = 8, /* of a credential, whose echo may have been cut short */
};

/* A URL with a user in it may have a password too. */
#define NAME "(?![\\w.:/-]*://[\\w.:-]*@)[\\w.:/@-]*"
#define QUOTED_NAME "(?:\"" NAME "\"|'" NAME "')"

/* Where the sentences of Kubernetes, Google and Prometheus have the name of something. */
#define NAMING_PHRASE                                                                              \
    "^[\\w.-]+ (?:is forbidden|" QUOTED_NAME " (?:is forbidden|is invalid|not found|already))"     \
    "|fulfilled on [\\w.-]+ " QUOTED_NAME                                                          \
    "|(?:resource|API group|namespace|path|webhook|ValidatingAdmissionPolicy|binding|Quota"        \
    "|zone|Required|permission for|field|space of) " QUOTED_NAME                                   \
    "|denied the request: \\[[a-z-]+\\]"                                                           \
    "|Post \"https://[\\w.-]+\\.svc:\\d+/[\\w/-]*\\?timeout=\\d+s\""                               \
    "|(?:in region|in zone|for project|disruption budget|exceeded quota:) [a-z0-9-]+"              \
    "|(?:requested|used|limited): (?:,?[\\w./-]+=\\d+[A-Za-z]{0,2})+"                              \
    "|(?:spec|metadata|status)(?:\\.[A-Za-z]+|\\[\\d+\\])+"                                        \
    "|(?:Pod|Node|Machine)(?:[A-Z][a-z]+)+"                                                        \
    "|constraints/compute\\.[A-Za-z]+"                                                             \
    "|invalid_(?:request|client|grant|scope)"

/* A server says who we are, and which parameter of ours is wrong. A cloud's error may have someone
 * else's login, or the value, in the same place. */
#define REPLY_PHRASE "User \"[^\"\n]*\"|parameter " QUOTED_NAME

/* What follows one of these is a secret, however plain it looks. */
#define HERALD "(?i:password|passphrase|secret|bearer|basic|token:|key:|value:)"

#define WORD "[A-Za-z][a-z]{0,15}(?:'[st])?|[A-Z]{2,4}s?"
#define NUMBER "\\d{1,3}(?:[.,]\\d{1,3}){0,3}(?::\\d{1,5})?"
#define THEN_A_SPACE "[.,:;?!)]*(?: +|(?=\\n)|\\z)"

/* A cloud's name for an error, such as VcpuLimitExceeded or InvalidAMIID.NotFound. */
#define ERROR_CODE                                                                                 \
    "(?:(?:Insufficient|Invalid|Unauthorized|Unsupported)[A-Z][A-Za-z.]{1,40}[a-z]"                \
    "|(?:[A-Z][a-z]+){1,5}(?:Exceeded|NotFound|NotAvailable|NotAllowed|Failed|Denied))"

/* Where the sentences of Cluster API, the Machine API and the clouds have a name. */
#define FAILURE_PHRASE                                                                             \
    ERROR_CODE "|EC2|(?:[Mm]achine|with name|instance state) " QUOTED_NAME                         \
               "|resource [a-z0-9.-]+/v\\d\\w*, Kind=\\w+"                                         \
               "|sufficient [a-z0-9.-]+ capacity|you requested \\([a-z0-9-]+\\)"

/* The same for the scheduler, which also has words that no dictionary has. */
#define SCHEDULER_PHRASE                                                                           \
    "\\d{1,6}(?:/\\d{1,6})?|Insufficient [\\w./-]*\\w|taint \\{[\\w./-]+: [\\w.-]*\\}"             \
    "|(?i:[a-z]*(?:claim|volume|class|plugin|extender|group|node|pod)) " QUOTED_NAME               \
    "|(?:PVC|for pod) [a-z0-9-]+/[a-z0-9.-]*[a-z0-9]|plugin\\(s\\) \\[[A-Za-z ]+\\]"               \
    "|preemptionPolicy=Never|[a-z]{1,10}\\(s\\)|[a-z]{1,12}(?:[/-][a-z]{1,12}){1,2}"               \
    "|[A-Z]{0,4}(?:[A-Z][a-z]{2,15}){2,6}|persistentvolume(?:claim)?s?"

#define HARMLESS_START(phrase)                                                                     \
    "^(?:(?!" HERALD ")\\(?(?:" phrase "|" WORD "|" NUMBER ")" THEN_A_SPACE ")*+"                  \
    "(?:" HERALD THEN_A_SPACE ")?"

typedef enum {
    START_OF_REPLY,
    START_OF_FAILURE,
    START_OF_SCHEDULER,
    FIRST_CODE,
    PATTERN_COUNT
} Pattern;

static const char *const SOURCES[PATTERN_COUNT] = {
    [START_OF_REPLY] = HARMLESS_START(REPLY_PHRASE "|" NAMING_PHRASE),
    [START_OF_FAILURE] = HARMLESS_START(FAILURE_PHRASE "|" NAMING_PHRASE),
    [START_OF_SCHEDULER] = HARMLESS_START(SCHEDULER_PHRASE),
    [FIRST_CODE] =
        HERALD "\\W*\\w+(*SKIP)(*FAIL)|(?:Code=\"|CODE: |: )\\K" ERROR_CODE "(?=[\":\\n])",
};

/* A pass may cut the messages of thousands of pods, so these are compiled once and never freed. */
static pcre2_code *patterns[PATTERN_COUNT];

static void compile_patterns(void) {
    for (Pattern i = 0; i < PATTERN_COUNT; i++)
        patterns[i] = memory_require(pcre2_compile((PCRE2_SPTR)SOURCES[i], PCRE2_ZERO_TERMINATED, 0,
                                                   &(int){0}, &(PCRE2_SIZE){0}, NULL));
}

typedef struct {
    size_t start, end; /* both 0 if nothing matches */
} Match;

/* It reads past what may be kept, so that a value that is cut in two is not taken for a word. */
static Match find(Pattern pattern, const char *message) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_patterns);
    pcre2_match_data *data = memory_require(pcre2_match_data_create(1, NULL));
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(data);
    size_t length = strnlen(message, (size_t)2 * LONGEST_EXCERPT);
    Match match = {0};
    if (pcre2_match(patterns[pattern], (PCRE2_SPTR)message, length, 0, 0, data, NULL) > 0)
        match = (Match){ends[0], ends[1]};
    pcre2_match_data_free(data);
    return match;
}

static const char *cut(Arena *arena, const char *message, size_t length) {
    length = MIN(length, LONGEST_EXCERPT);
    return arena_format(arena, "%.*s%s", (int)length, message, message[length] ? "..." : "");
}

const char *excerpt_of(Arena *arena, const char *message, const char *credential) {
    size_t length = find(START_OF_REPLY, message).end;
    const char *echo = credential ? memmem(message, length, credential,
                                           strnlen(credential, CREDENTIAL_PREFIX_BYTES))
                                  : NULL;
    return cut(arena, message, echo ? (size_t)(echo - message) : length);
}

const char *excerpt_of_failure(Arena *arena, const char *message) {
    size_t length = find(START_OF_FAILURE, message).end;
    const char *excerpt = cut(arena, message, length);
    const Match code = find(FIRST_CODE, message);
    return code.end <= length ? excerpt
                              : arena_format(arena, "%s [%.*s]", excerpt,
                                             (int)(code.end - code.start), message + code.start);
}

const char *excerpt_of_scheduler(Arena *arena, const char *message) {
    return cut(arena, message, find(START_OF_SCHEDULER, message).end);
}

const char *excerpt_of_code(const char *code) {
    size_t length = strspn(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    return !code[length] && length <= LONGEST_CODE ? code : "OTHER";
}
