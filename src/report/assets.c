/* The style sheet and the script: the only text that reaches the page as it is. */
#include <openssl/evp.h>

#include "base/digest.h"
#include "report/html.h"

/* The compiler cannot see that this reads a file, so report.mk tells make. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");        \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(PAGE_CSS, "src/report/page.css");
EMBED(PAGE_JS, "src/report/page.js");

void html_asset(Html *page, Asset asset) {
    if (asset == ASSET_STYLE)
        buffer_format(&page->markup, "<style>%s</style>\n", PAGE_CSS);
    else
        buffer_format(&page->markup, "<script>%s</script>\n", PAGE_JS);
}

static void allow(Html *page, const char *directive, const char *content) {
    Digest digest = digest_of(content);
    unsigned char base64[2 * sizeof digest.bytes];
    EVP_EncodeBlock(base64, digest.bytes, sizeof digest.bytes);
    html(page, "%s 'sha256-%s'; ", directive, (const char *)base64);
}

void html_security_policy(Html *page) {
    html(page, "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; ");
    allow(page, "style-src", PAGE_CSS);
    allow(page, "script-src", PAGE_JS);
    html(page, "img-src data:; base-uri 'none'; form-action 'none'\">\n");
    /* Without an icon, a browser asks the server for one. */
    html(page, "<link rel=\"icon\" href=\"data:,\">\n");
}
