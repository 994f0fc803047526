-- Puts a comment inside each table that lacks one, so that `.schema` shows it. Those of migrations 001
-- to 005 stand above the CREATE, and SQLite stores a statement only from there on.
--
-- This follows "Making Other Kinds Of Table Schema Changes" in SQLite's page on ALTER TABLE, for an
-- edit that does not affect stored content. It only inserts comment lines after the opening
-- parenthesis. A new table needs none of this: write its comment inside the statement.

CREATE TEMP TABLE table_comments (table_name TEXT PRIMARY KEY, comment TEXT);
INSERT INTO table_comments VALUES
('document_log', 'JSON, stored once however many rows refer to it.

Start here: tables are internal, and the public views are the interface. To list those, run
    SELECT * FROM public_views;
    SELECT * FROM public_columns WHERE view_name = ''decisions'';
Each table named *_log is append-only, and covered by the hash chain. Times in tables are Unix
seconds. Views show them as UTC text, except in columns named *_unix.'),
('run_log', 'A row when a run starts. See the view `runs`.'),
('run_end_log', 'A row when a run ends, or when the next one finds that it was interrupted.'),
('pass_log', 'The runs that read the whole cluster and made a plan.'),
('reading_log', 'How a pass read each kind from a server, as {"watched": ["Pod"], "unchanged": [...]}.'),
('dry_plan_log', 'The dry runs whose plan differed from the previous dry run''s. Only these store decisions.'),
('source_log', 'Which cluster the first pass read. Every later pass must read the same one.'),
('object_log', 'Each object that a pass has seen. One that is deleted and created again under the same name gets
another row. The view `object_roles` lists the roles.'),
('observation_log', 'A row when an object appears, changes or goes (all NULL). The three documents hold only the
fields that decisions read. They are separate so that objects can share them: the pods of a
workload have one metadata and one spec, and the running pods of a node have one status.'),
('finding_log', 'A conclusion about an object, such as a verdict or the state of an instance. It holds from
first_run until a row of finding_end_log ends it, so a pass that agrees with it adds nothing.
The views `finding_topics` and `finding_keys` list the topics and the keys of their JSON.'),
('finding_end_log', 'The first pass in which a finding no longer held.'),
('decision_log', 'Each change that a pass decided on, committed before it is carried out. See the view `decisions`.
node_group is '''' if it concerns none. The last five columns are NULL in rows from before format 11:
  facts                       what `detail` says, as a JSON array; see the view `facts`
  subject_role, subject_name  what it is about
  evicts                      1 if it moves pods to other nodes
  follows                     the decision that had to be done first, if any'),
('expander_step_log', 'Each option that each expander saw, in each round that a scale-up''s group won. Decisions from
before format 11 have only their first round. See the view `expander_steps`.'),
('outcome_log', 'How each live decision ended. `facts` is what `detail` says, as a JSON array; NULL before format 11.'),
('action_log', 'Each step that was taken on a node, pod or instance. See the view `actions`. `facts` is what the
`detail` of a miss or a refusal says, as a JSON array; NULL before format 11.'),
('current_objects', 'Cache: the latest observation of each object that still exists. Triggers on the logs maintain the
caches, so that a pass costs the same however long the record is.'),
('known_kinds', 'Cache: each (role, API group, kind) seen so far.'),
('current_findings', 'Cache: the findings that have not ended.'),
('open_decisions', 'Cache: live decisions that have no outcome yet.'),
('open_removals', 'Cache: live removals that have neither failed nor been confirmed.'),
('positions', 'Working data: the resourceVersion up to which current_objects has each kind. Without a row, the
kind is listed again.'),
('installed_views', 'Working data: the views that the program installed, so that it never replaces an auditor''s.'),
('command_log', 'What an operator did with the program, and each upgrade that started a chain. See the view `commands`.'),
('size_log', 'A row when a group''s figures change, and one of NULLs when it goes. They change too often to be
findings, each of which needs a document. See the view `group_sizes`.'),
('current_sizes', 'Cache: the latest row of size_log for each group that still exists.'),
('seal_log', 'The hash chain. A seal is the digest of the rows that one stream of tables has gained since its
previous seal, up to last_position: a run, a command or an admission. `plimsoll verify` checks it.'),
('seal_tags', 'Two bytes of each sealed row''s hash. They prove nothing, and let `verify` say which row is wrong.'),
('chain_head', 'The last seal, and the hash of the whole chain up to it.'),
('spent_numbers', 'The highest IDs that a prune may have deleted. They are not used again, or an unfinished prune
would delete the new rows.'),
('unfinished_prune', 'Has a row from when a prune seals its checkpoint until it has deleted all that it drops.'),
('admission_log', 'Each step of right-sizing that changed a value, or would have. See the view `admissions`.'),
('admission_loss_log', 'How many rows of admission_log the webhook could not write. See the view `admission_losses`.'),
('usage_series', 'Working data: the use of one resource by one container of a workload, in millicores or bytes.
See the view `recommendations`.'),
('usage_weeks', 'Working data: the histogram of one series in one week.'),
('usage_ranges', 'Working data: the times whose samples are in usage_weeks. Ranges of one key neither touch nor overlap.'),
('usage_owners', 'Working data: the ReplicaSets and Jobs whose owner is not the one that their name suggests.'),
('usage_requests', 'Working data: what the pods of the latest pass request.'),
('usage_edition', 'Working data: counters by which other processes notice that usage has changed.'),
('sizing_policies', 'Working data: the flags under which pods are admitted, so that a pass can tell what a new pod will get.'),
('telemetry_progress', 'Working data: how much of the record has been counted in metrics and announced in Events.'),
('metric_samples', 'Working data: the current value of each metric.'),
('pass_durations', 'Working data: a histogram of how long passes took.'),
('standings', 'Working data: each group''s entry in the status ConfigMap, and under the name '''' the cluster''s.'),
('unsent_events', 'Working data: Events that have yet to be sent.'),
('announced_conditions', 'Working data: the last Event about each lasting condition, such as a pod that no group can help.');

PRAGMA writable_schema = ON;
UPDATE sqlite_schema
SET sql = (SELECT substr(sql, 1, instr(sql, '('))
                  || replace(char(10) || comment, char(10), char(10) || '    -- ')
                  || iif(substr(sql, instr(sql, '(') + 1, 1) = char(10), '', char(10) || '    ')
                  || substr(sql, instr(sql, '(') + 1)
           FROM table_comments WHERE table_name = name)
WHERE type = 'table' AND name IN (SELECT table_name FROM table_comments);
-- This connection reads the schema again. Others do because the views are installed next, which
-- raises schema_version.
PRAGMA writable_schema = RESET;
DROP TABLE table_comments;
