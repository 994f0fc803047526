-- Runs and decisions.
--
-- Views show times as UTC text, except in columns named *_unix. They use no extension and no
-- custom function, so every one of them works in a stock sqlite3 shell.

CREATE VIEW runs AS
SELECT run.run_id,
       datetime(run.started_at, 'unixepoch') AS started_at,
       datetime(ending.finished_at, 'unixepoch') AS finished_at,
       run.mode,
       coalesce(ending.status, 'running') AS status,
       ending.error,
       CASE WHEN pass.run_id IS NULL THEN NULL
            WHEN run.mode = 'live' THEN run.run_id
            ELSE (SELECT max(run_id) FROM dry_plan_log WHERE run_id <= run.run_id)
       END AS plan_run,
       ending.duration_ms,
       pass.seed,
       run.version,
       config.body AS config
FROM run_log AS run
LEFT JOIN run_end_log AS ending USING (run_id)
LEFT JOIN pass_log AS pass USING (run_id)
LEFT JOIN document_log AS config ON config.document_id = run.config_id;

-- The clock and the flags under which every view of the present is worked out. No view reads the
-- real clock, so an auditor sees what the planner saw.
CREATE VIEW latest_pass AS
SELECT run.run_id,
       (SELECT max(run_id) FROM pass_log WHERE run_id < run.run_id) AS previous_run,
       run.started_at AS now_unix,
       run.mode,
       pass.seed,
       config.body AS config
FROM pass_log AS pass
JOIN run_log AS run USING (run_id)
JOIN document_log AS config ON config.document_id = run.config_id
WHERE pass.run_id = (SELECT max(run_id) FROM pass_log);

CREATE VIEW decisions AS
SELECT decision.decision_id,
       decision.run_id,
       datetime(run.started_at, 'unixepoch') AS decided_at,
       decision.kind,
       decision.node_group,
       decision.node,
       decision.delta,
       decision.reason,
       decision.detail,
       coalesce(outcome.outcome, iif(run.mode = 'live', 'pending', 'planned')) AS outcome,
       outcome.reason AS outcome_reason,
       outcome.detail AS outcome_detail,
       datetime(outcome.settled_at, 'unixepoch') AS settled_at,
       decision.target_before,
       decision.uid
FROM decision_log AS decision
JOIN run_log AS run USING (run_id)
LEFT JOIN outcome_log AS outcome USING (decision_id);

CREATE VIEW expander_steps AS
SELECT decision_id, position, expander, node_group, score, kept, nodes, pods
FROM expander_step_log;
