#include "base/log.h"
#include "base/stop.h"
#include "cli/commands.h"

bool command_webhook(Flags *flags, Error *error) {
    SizingFlags *sizing = &flags->sizing;
    if (!sizing_flags_settle(sizing, &flags->arena, error))
        return false;
    log_enable_progress(false);
    sizing->server.cluster = (ObjectCacheOptions){flags->pass.kubeconfig, flags->pass.context};
    Server *server = server_open(&sizing->server, error);
    Store store = {.lock = -1};
    bool ok = server && commands_await_database(flags, &store, error);
    stop_on_signals();
    ok = ok && server_run(server, store.db, &sizing->policy, error);
    store_close(&store);
    server_close(server);
    return ok;
}
