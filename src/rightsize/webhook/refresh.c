#include "rightsize/webhook/refresh.h"

#include "base/clock.h"
#include "base/text.h"
#include "sql.h"

enum {
    OLDEST_PASS_MINUTES = 15
};

/* A snapshot is as old as its user wants it, but says nothing of a cluster that can be read. */
static bool pass_will_do(const Refresh *refresh, Error *error) {
    const LatestPass *pass = &refresh->pass;
    if (!pass->exists || (pass->is_snapshot && refresh->cache))
        return error_failed(error, "no pass has read the cluster");
    if (pass->unread.count)
        return error_failed(error, "the latest pass could not list %s", pass->unread.items[0]);
    return pass->is_snapshot || clock_now() - pass->at <= 60L * OLDEST_PASS_MINUTES ||
           error_failed(error, "the latest pass is over %d minutes old", OLDEST_PASS_MINUTES);
}

static Basis choose_basis(Refresh *refresh, ObjectCacheEdition *edition) {
    Error of_cache, of_pass;
    if (refresh->cache
            ? object_cache_is_current(refresh->cache, refresh->pass.cluster_uid, edition, &of_cache)
            : error_failed(&of_cache, "it has no usable kubeconfig; give --kubeconfig"))
        return BASIS_CACHE;
    refresh->shortfall = of_cache;
    if (pass_will_do(refresh, &of_pass))
        return BASIS_PASS;
    error_set(&refresh->shortfall, ERROR_FAILED, "%s; and %s", of_cache.message, of_pass.message);
    return BASIS_NONE;
}

static void load_rules(Refresh *refresh, bool has_new_pass, Sizer *fresh) {
    const ObjectCacheEdition before = refresh->object_cache_edition,
                             *now = &refresh->object_cache_edition;
    const Basis basis = choose_basis(refresh, &refresh->object_cache_edition);
    const bool has_moved = basis != refresh->basis, is_cache = basis == BASIS_CACHE;
    refresh->basis = basis;
    fresh->is_blind = basis == BASIS_NONE;
    if (fresh->is_blind)
        return;
    const ObjectSource source =
        is_cache ? object_cache_objects(refresh->cache) : objects_of_pass(refresh->db);
    if (has_moved || (is_cache ? now->constraints != before.constraints : has_new_pass))
        fresh->constraints = constraints_load(source);
    if (has_moved || has_new_pass || (is_cache && now->rooms != before.rooms))
        fresh->rooms = rooms_load(source, refresh->pass.exists ? refresh->db : NULL);
}

bool refresh_read(Refresh *refresh, Sizer *fresh, Error *error) {
    Db *db = refresh->db;
    *fresh = (Sizer){refresh->policy};
    db_begin_read(db);
    const int64_t usage = db_integer(db, SQL_USAGE_EDITION),
                  pass = db_integer(db, SQL_PASS_EDITION);
    const bool has_new_usage = !refresh->has_read || usage != refresh->usage_edition;
    const bool has_new_pass = !refresh->has_read || pass != refresh->pass_edition;
    refresh->usage_edition = usage;
    refresh->pass_edition = pass;
    if (has_new_pass) {
        arena_free(&refresh->arena);
        refresh->pass = objects_latest_pass(db, &refresh->arena);
    }
    if (has_new_usage)
        fresh->advice = advice_load(db, &refresh->policy->keying, refresh->policy->percentile);
    if (has_new_usage || has_new_pass)
        fresh->owners = owners_load(db);
    load_rules(refresh, has_new_pass, fresh);

    refresh->has_read = db_commit(db, error);
    if (!refresh->has_read) {
        sizer_free(fresh);
        *fresh = (Sizer){refresh->policy, .is_blind = true};
        refresh->basis = BASIS_NONE;
        refresh->shortfall = *error;
    }
    return refresh->has_read;
}
