/* Which resources are accelerators, as the view accelerator_kinds defines them. */
#pragma once

#include "store/load/loader.h"

bool loader_is_accelerator(Loader *loader, const char *resource);

/* Counts the GPUs of each node and each template. */
void load_gpus(Loader *loader);
