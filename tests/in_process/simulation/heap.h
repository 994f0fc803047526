/* A quick allocator for SQLite, which spends a quarter of a small pass in malloc. It never gives
 * memory back, since a seed's process is short-lived. Under AddressSanitizer it is left out. */
#pragma once

/* Call before SQLite is used. */
void heap_install(void);
