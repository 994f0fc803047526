/* The former name, until its last callers are renamed. */
#include "rightsize/recommender.h"
