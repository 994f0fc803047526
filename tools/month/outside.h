/* All that a pass reaches outside itself, answered from a World: the clock, the API server and the
 * provider's writes. Nothing is sent anywhere.
 *
 * outside.c defines those few functions of the program a second time, and month.mk has the linker
 * prefer them. All the rest of a pass is the program's own code. */
#pragma once

#include "pass/pass.h"
#include "world.h"

/* Makes the source, whose provider is open, read and change this world. */
void outside_attach(Source *source, World *world);
