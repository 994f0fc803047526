#include "store/commands.h"

#include <pwd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "sql.h"
#include "store/chain.h"

const char *commands_user(Arena *arena) {
    const struct passwd *account = getpwuid(getuid());
    const char *name = account ? account->pw_name : arena_format(arena, "uid %u", getuid());
    const char *sudo_user = getenv("SUDO_USER");
    return text_is_empty(sudo_user) ? arena_copy(arena, name)
                                    : arena_format(arena, "%s (sudo by %s)", name, sudo_user);
}

int64_t commands_now(Db *db, const Clock *clock) {
    return db_integer(db, SQL_TIME_OF_A_COMMAND, BIND_INTEGER(":now", clock_now(clock)));
}

void commands_record(Db *db, OperatorCommand command) {
    Arena scratch = {0};
    int64_t command_id = db_integer(
        db, SQL_ADD_COMMAND,
        BIND_INTEGER(":now", command.time ? command.time : commands_now(db, &SYSTEM_CLOCK)),
        BIND_TEXT(":user", commands_user(&scratch)), BIND_TEXT(":command", command.name),
        BIND_TEXT(":node_group", command.node_group), BIND_TEXT(":reason", command.reason),
        BIND_TEXT(":options", command.options ? json_canonical(&scratch, command.options) : "{}"));
    chain_seal(db, STREAM_COMMAND, command_id, command_id);
    json_decref(command.options);
    arena_free(&scratch);
}
