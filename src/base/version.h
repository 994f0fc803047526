#pragma once

#define PLIMSOLL_VERSION "0.1.0"
