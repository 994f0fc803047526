-- The rule for gaps between passes, which the HTML report and schema/reports share.

CREATE VIEW pass_intervals AS
-- The seconds from each pass to the next, or NULL for the last. It holds two series: all passes, and
-- live passes only. Search it by `live_only`.
SELECT run_id, started_at, live_only,
       (SELECT max(0, next.started_at - pass.started_at)
        FROM pass_log CROSS JOIN run_log AS next USING (run_id)
        WHERE run_id > pass.run_id AND (mode = 'live' OR NOT live_only)
        ORDER BY run_id) AS seconds
FROM pass_log
CROSS JOIN run_log AS pass USING (run_id)
CROSS JOIN (SELECT 0 AS live_only UNION ALL SELECT 1)
WHERE mode = 'live' OR NOT live_only;

CREATE VIEW usual_intervals AS
-- Adds the usual interval around each pass: the median of the five before or of the five after,
-- whichever is longer, so that a change from a loop to cron is no string of gaps. Intervals of over
-- two hours do not count. It is NULL if none does.
SELECT *, (SELECT nullif(max(median), 0) FROM (
    SELECT json_group_array(seconds) ->> ((count(*) - 1) / 2) AS median
    FROM (SELECT seconds
          FROM (SELECT seconds FROM pass_intervals WHERE run_id < pass.run_id AND live_only = pass.live_only
                ORDER BY run_id DESC LIMIT 5)
          WHERE seconds <= 7200 ORDER BY seconds)
    UNION ALL
    SELECT json_group_array(seconds) ->> ((count(*) - 1) / 2)
    FROM (SELECT seconds
          FROM (SELECT seconds FROM pass_intervals WHERE run_id > pass.run_id AND live_only = pass.live_only
                ORDER BY run_id LIMIT 5)
          WHERE seconds <= 7200 ORDER BY seconds))) AS usual_seconds
FROM pass_intervals AS pass;

CREATE VIEW pass_gaps AS
-- For how long the state that each pass saw is taken to hold: until the next pass, unless the interval
-- is a gap. One of up to two minutes never is, one of over two hours always is, and any other is if
-- it is over three times the usual interval. The pass before a gap, like the last pass, holds for
-- `seconds_if_gap`: the usual interval, or a minute if there is none.
SELECT run_id, started_at, live_only, seconds, coalesce(usual_seconds, 60) AS seconds_if_gap,
       (SELECT CASE WHEN actual <= 120 THEN actual
                    ELSE (SELECT iif(actual <= coalesce(min(3 * usual, 7200), 7200), actual, coalesce(usual, 60))
                          FROM (SELECT usual_seconds AS usual)) END
        FROM (SELECT seconds AS actual)) AS held_seconds -- The subqueries compute each term once.
FROM usual_intervals;
