-- Notes of the program's own, outside the chain.

CREATE TABLE retention (
    -- How long history is kept, so that a command that lacks the flag drops nothing more.
    flag      TEXT PRIMARY KEY, -- 'retain' or 'max-data-age'
    seconds   INTEGER,          -- as last given; 0 is for ever, and NULL the default
    after_run INTEGER           -- if set, the default counts only from the run after this one
) STRICT, WITHOUT ROWID;

-- Earlier formats did not store --retain, so it is inferred, always on the side of keeping:
--   1. If the file holds state that the last pass should have pruned, that pass had a longer
--      --retain. Everything is kept until a pass says how long.
--   2. Else if a pass has pruned, its --retain holds, or the default if that is longer.
--   3. Else nothing shows. The default holds, counted from the first run after the upgrade.
WITH last_prune (seconds) AS (
    SELECT (SELECT options ->> 'retain_seconds' FROM command_log
            WHERE (command, reason) = ('prune', '--retain') ORDER BY command_id DESC)),
kept_passes AS (
    SELECT run_id, started_at FROM pass_log JOIN run_log USING (run_id)
    WHERE run_id > coalesce((SELECT max(last_position) FROM seal_log
                             WHERE is_checkpoint AND stream = 'state'), 0)
      AND run_id > coalesce((SELECT after_run FROM command_log WHERE command = 'upgrade'), 0)),
cut (time, slack) AS (
    SELECT (SELECT started_at FROM kept_passes ORDER BY run_id DESC) - seconds, min(seconds / 10, 86400)
    FROM (SELECT coalesce(seconds, 30 * 86400) AS seconds FROM last_prune))
INSERT INTO retention
SELECT 'retain',
       CASE WHEN (SELECT user_version FROM pragma_user_version) > 1 -- the first format never pruned
                 AND (SELECT started_at FROM kept_passes ORDER BY run_id) < time - slack
                 AND (SELECT started_at FROM kept_passes ORDER BY run_id LIMIT 1 OFFSET 1) <= time
            THEN 0
            ELSE max(seconds, 30 * 86400) END,
       (SELECT max(run_id) FROM run_log)
FROM last_prune, cut;

-- Usage goes by whole weeks, so the default of 90 days leaves at most 97.
INSERT INTO retention
SELECT 'max-data-age', iif(seconds > 97 * 86400, min(seconds, 3660 * 86400), NULL), NULL
FROM (SELECT max(ends_at) - min(starts_at) AS seconds FROM usage_ranges);
