#include "cli/commands.h"

bool command_report(Flags *flags, Error *error) {
    return flags->out || error_input(error, "report needs --out FILE.html");
}
