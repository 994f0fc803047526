/* The section [global] of --cloud-config. Other keys are for other programs, and are skipped. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* NULL if unset. */
typedef struct {
    const char *project, *zone, *token_url, *token_body;
} CloudConfig;

bool cloud_config_load(const char *path, Arena *arena, CloudConfig *config, Error *error);
