/* The former name, until its last callers are renamed. */
#include "base/human_time.h"
