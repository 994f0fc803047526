/* uthash, set to exit through memory_exhausted when an allocation fails. */
#pragma once

#include "base/memory.h"

#define uthash_fatal(message) memory_exhausted()
#include <uthash.h>
