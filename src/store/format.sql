-- name: views_are_current
SELECT min(schema_digest = :digest AND name IN (SELECT name FROM sqlite_schema))
FROM installed_views;

-- name: views_are_all_there
SELECT min(name IN (SELECT name FROM sqlite_schema)) FROM installed_views;

-- name: drop_view_statements
SELECT format('DROP VIEW IF EXISTS "%w"', name) AS statement FROM installed_views;

-- name: note_foreign_views
CREATE TEMP TABLE foreign_views AS SELECT name FROM sqlite_schema WHERE type = 'view';

-- name: note_installed_views
INSERT INTO installed_views
SELECT name, :digest, coalesce((SELECT max(run_id) FROM run_log), 0)
FROM sqlite_schema WHERE type = 'view' AND name NOT IN foreign_views;

-- name: looks_like_a_dump
SELECT count(*) = 2 FROM sqlite_schema WHERE name IN ('observation_log', 'installed_views');

-- name: note_upgrade
INSERT INTO command_log (issued_at, after_run, user, command, options)
VALUES (coalesce((SELECT started_at FROM run_log ORDER BY run_id DESC), 0),
        coalesce((SELECT max(run_id) FROM run_log), 0), 'plimsoll', 'upgrade', '{"from_format":1}');
