/* A constant for each role in roles.def, such as ROLE_MACHINE. */
#pragma once

#define ROLE(constant, name, effect, meaning) static const char ROLE_##constant[] = name;
#include "model/roles.def"
#undef ROLE
