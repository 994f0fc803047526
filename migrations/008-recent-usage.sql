-- Working data of right-sizing, outside the chain.

ALTER TABLE usage_series ADD COLUMN
    recent_peak INTEGER NOT NULL DEFAULT 0 /* of the weeks that touch its last seven days */;

UPDATE usage_series SET recent_peak = coalesce(
    (SELECT max(CAST(bin.key AS INTEGER))
     FROM usage_weeks AS week, json_each(week.bins) AS bin
     WHERE week.series_id = usage_series.series_id AND starts_at > last_at - 14 * 86400),
    peak, 0);

CREATE TABLE usage_sweeps (
    -- Working data: times in which every gap of usage_ranges was queried, and had no samples.
    keyed_by  TEXT    NOT NULL,
    source    TEXT    NOT NULL,
    starts_at INTEGER NOT NULL,
    ends_at   INTEGER NOT NULL,
    swept_at  INTEGER NOT NULL, -- those gaps are not asked for again until a day later
    PRIMARY KEY (keyed_by, source)
) STRICT, WITHOUT ROWID;

-- Format 5 counted a time as collected even if it had no samples, as with a clock that was ahead or
-- a store that was down. Cut each range off at the last sample, so that the rest is asked for again.
UPDATE usage_ranges SET ends_at = sampled_until
FROM (SELECT keyed_by AS key, max(last_at) + 60 AS sampled_until FROM usage_series GROUP BY 1)
WHERE keyed_by = key AND ends_at > sampled_until;
DELETE FROM usage_ranges WHERE ends_at <= starts_at;
