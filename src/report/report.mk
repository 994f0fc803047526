# assets.c embeds these with .incbin, which the compiler's dependency files do not list.
build/release/src/report/assets.o build/sanitized/src/report/assets.o: \
    src/report/page.css src/report/page.js
