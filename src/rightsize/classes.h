/* The former name, until its last callers are renamed. */
#include "rightsize/pod_classes.h"
