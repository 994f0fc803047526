/* What an instance template says of a new node. */
#pragma once

#include "provider/gce/candidates.h"
#include "provider/gce/overhead.h"

/* All that a new node follows from. The facts are those of template.h, or {"problem": why}. */
typedef struct {
    const char *zone, *template_name;
    const json_t *template, *machine_type;
} Blueprint;

/* Puts "declared" and "options" into the spec of a group. */
void blueprint_declare(const Blueprint *blueprint, json_t *spec);

/* Its second half, in resources.c: capacity, reserves and allocatable. */
void blueprint_declare_resources(const Blueprint *blueprint, Image image, Origin origin);
