-- name: lease_holder
SELECT identity, :claim IN (claim, next_claim) AS made_claim FROM lease_holder;

-- name: note_claim
-- Stored before the write, so that after a crash the Lease has one of the two. A claim that has not been
-- applied is used again, since its write may yet arrive.
UPDATE lease_holder
SET identity = coalesce(identity, :identity), claim = :claim,
    next_claim = coalesce(iif(claim IS :claim, next_claim, NULL), :next_claim)
RETURNING identity, next_claim;

-- name: interval_of_live_runs
-- The shorter of the last two gaps, so that one outage does not pass for the schedule.
SELECT min(gap) FROM (
    SELECT started_at - lag(started_at) OVER (ORDER BY run_id) AS gap
    FROM (SELECT run_id, started_at FROM run_log
          WHERE run_id > (SELECT max(run_id) FROM run_log) - 100 AND mode = 'live'
          ORDER BY run_id DESC LIMIT 3));
