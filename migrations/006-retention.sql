CREATE TABLE retention (
    -- Working data: how long history is kept, so that a command that lacks the flag drops nothing more.
    flag  TEXT PRIMARY KEY, -- 'retain', 'max-size' or 'max-data-age'
    value INTEGER           -- in seconds or bytes, as last given; 0 is no limit, and NULL the default
) STRICT, WITHOUT ROWID;

-- Earlier formats did not store --retain, so it is inferred, always on the side of keeping:
--   1. If the file holds state that the last pass would have pruned, everything is kept until a
--      pass says how long.
--   2. Else if a pass has pruned, its --retain holds, or the default if that is longer.
--   3. Else the default holds.
WITH last_prune (seconds) AS (
    SELECT (SELECT options ->> 'retain_seconds' FROM command_log
            WHERE (command, reason) = ('prune', '--retain') ORDER BY command_id DESC)),
kept_passes AS (
    SELECT run_id, started_at FROM pass_log JOIN run_log USING (run_id)
    WHERE run_id > coalesce((SELECT max(last_position) FROM seal_log
                             WHERE is_checkpoint AND stream = 'state'), 0)),
cut (time, slack) AS (
    SELECT (SELECT started_at FROM kept_passes ORDER BY run_id DESC) - seconds, min(seconds / 10, 86400)
    FROM (SELECT coalesce(seconds, 30 * 86400) AS seconds FROM last_prune))
INSERT INTO retention
SELECT 'retain',
       CASE WHEN (SELECT started_at FROM kept_passes ORDER BY run_id) < time - slack
                 AND (SELECT started_at FROM kept_passes ORDER BY run_id LIMIT 1 OFFSET 1) <= time
            THEN 0
            ELSE max(seconds, 30 * 86400) END
FROM last_prune, cut;

-- Usage goes by whole weeks, so the default of 90 days leaves at most 97.
INSERT INTO retention
SELECT 'max-data-age', iif(seconds > 97 * 86400, min(seconds, 3660 * 86400), NULL)
FROM (SELECT max(ends_at) - min(starts_at) AS seconds FROM usage_ranges);

INSERT INTO retention VALUES ('max-size', NULL);
