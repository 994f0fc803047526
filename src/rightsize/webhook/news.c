#include "rightsize/webhook/news.h"

#include "base/clock.h"
#include "base/text.h"
#include "sql.h"

enum {
    OLDEST_PASS_MINUTES = 15
};

/* A snapshot is as old as its user wants it, but says nothing of a cluster that can be read. */
static bool pass_will_do(const News *news, Error *error) {
    const LatestPass *pass = &news->pass;
    if (!pass->exists || (pass->is_snapshot && news->mirror))
        return error_failed(error, "no pass has read the cluster");
    if (pass->unread.count)
        return error_failed(error, "the latest pass could not list %s", pass->unread.items[0]);
    return pass->is_snapshot || clock_now() - pass->at <= 60L * OLDEST_PASS_MINUTES ||
           error_failed(error, "the latest pass is over %d minutes old", OLDEST_PASS_MINUTES);
}

static Basis choose_basis(News *news, MirrorEdition *edition) {
    Error of_mirror, of_pass;
    if (news->mirror ? mirror_is_current(news->mirror, news->pass.cluster_uid, edition, &of_mirror)
                     : error_failed(&of_mirror, "it has no usable kubeconfig; give --kubeconfig"))
        return BASIS_MIRROR;
    news->shortfall = of_mirror;
    if (pass_will_do(news, &of_pass))
        return BASIS_PASS;
    error_set(&news->shortfall, ERROR_FAILED, "%s; and %s", of_mirror.message, of_pass.message);
    return BASIS_NONE;
}

static void load_rules(News *news, bool has_new_pass, Sizer *fresh) {
    const MirrorEdition before = news->mirror_edition, *now = &news->mirror_edition;
    const Basis basis = choose_basis(news, &news->mirror_edition);
    const bool has_moved = basis != news->basis, is_mirror = basis == BASIS_MIRROR;
    news->basis = basis;
    fresh->is_blind = basis == BASIS_NONE;
    if (fresh->is_blind)
        return;
    const ObjectSource source =
        is_mirror ? mirror_objects(news->mirror) : objects_of_pass(news->db);
    if (has_moved || (is_mirror ? now->restraints != before.restraints : has_new_pass))
        fresh->restraints = restraints_load(source);
    if (has_moved || has_new_pass || (is_mirror && now->rooms != before.rooms))
        fresh->rooms = rooms_load(source, news->pass.exists ? news->db : NULL);
}

bool news_read(News *news, Sizer *fresh, Error *error) {
    Db *db = news->db;
    *fresh = (Sizer){news->policy};
    db_begin_read(db);
    const int64_t usage = db_integer(db, SQL_USAGE_EDITION),
                  pass = db_integer(db, SQL_PASS_EDITION);
    const bool has_new_usage = !news->has_read || usage != news->usage_edition;
    const bool has_new_pass = !news->has_read || pass != news->pass_edition;
    news->usage_edition = usage;
    news->pass_edition = pass;
    if (has_new_pass) {
        arena_free(&news->arena);
        news->pass = objects_latest_pass(db, &news->arena);
    }
    if (has_new_usage)
        fresh->advice = advice_load(db, &news->policy->keying, news->policy->percentile);
    if (has_new_usage || has_new_pass)
        fresh->owners = owners_load(db);
    load_rules(news, has_new_pass, fresh);

    news->has_read = db_commit(db, error);
    if (!news->has_read) {
        sizer_free(fresh);
        *fresh = (Sizer){news->policy, .is_blind = true};
        news->basis = BASIS_NONE;
        news->shortfall = *error;
    }
    return news->has_read;
}
