/* Writes HTML. Markup comes only from format strings, which the compiler requires to be literals,
 * and every argument is escaped. So text from the cluster stays text, with nothing to remember. */
#pragma once

#include "base/buffer.h"

/* A zeroed Html is empty. The owner calls html_free. */
typedef struct {
    Buffer markup;
} Html;

/* Like printf, for %s, %d, %zu, PRId64, %f and %g. A string is safe as an element's text and as a
 * quoted attribute. NULL writes nothing, and a very long string is cut and says so. */
void html(Html *page, const char *format, ...) __attribute__((format(printf, 2, 3)));

typedef enum {
    ASSET_STYLE,
    ASSET_SCRIPT
} Asset;

/* Writes the element that holds one of the program's own files. */
void html_asset(Html *page, Asset asset);

/* Writes a policy under which those files run, nothing else does, and nothing is fetched. */
void html_security_policy(Html *page);

size_t html_size(const Html *page);
void html_free(Html *page);
