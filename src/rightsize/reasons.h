/* A constant for each code in reasons.def, such as ADMISSION_CAP. */
#pragma once

#define SECTION(title)
#define REASON(constant, code, meaning) static const char ADMISSION_##constant[] = code;
#include "rightsize/reasons.def"
#undef SECTION
#undef REASON
