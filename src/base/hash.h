/* uthash, with this program's way of running out of memory. */
#pragma once

#include "base/memory.h"

#define uthash_fatal(message) memory_exhausted()
#include <uthash.h>
