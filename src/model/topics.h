/* A constant for each topic in topics.def, such as TOPIC_BACKOFF. */
#pragma once

#define TOPIC(constant, name, role, dry_runs, meaning) static const char TOPIC_##constant[] = name;
#define KEY(name, meaning)
#include "model/topics.def"
#undef TOPIC
#undef KEY
