/* Checkpoints the WAL once it is long, as SQLite would, but with writers locked out.
 *
 * Before 3.51.3, a checkpoint that begins while another connection resets the WAL can later
 * skip committed pages: SQLite's "WAL-reset bug". The webhook writes beside passes, so that could
 * happen here. The checkpoint at close is safe as it is, since it holds the whole file. */
#pragma once

typedef struct sqlite3 sqlite3;

void checkpoint_take_over(sqlite3 *handle);
