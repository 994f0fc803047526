/* A constant for each code in reasons.def, such as REASON_MAX_SIZE. */
#pragma once

#define SECTION(title)
#define REASON(constant, code, meaning) static const char REASON_##constant[] = code;
#include "model/reasons.def"
#undef SECTION
#undef REASON
