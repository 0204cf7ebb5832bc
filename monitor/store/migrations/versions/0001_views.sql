-- What Grafana may read. No view holds a prompt, a reply, a check's wording or a record's hash.

CREATE VIEW report_watches AS
SELECT watch.id, route, watch.endpoint, watch.model, served_model,
       concat_ws('/', nullif(watch.endpoint, ''), watch.model) AS deployment,
       CASE
           WHEN retired_at IS NOT NULL THEN 'retired'
           WHEN EXISTS (SELECT FROM incident WHERE watch_id = watch.id AND closed_at IS NULL) THEN 'incident'
           WHEN watch.endpoint = '' THEN 'logs only'
           WHEN pool.trouble IS NOT NULL OR pool.due_at < now() - interval '6 hours' THEN 'unwatched'
           ELSE stage
       END AS state,
       requests_per_day, findable_drop, findable_hours, last_seen_at, pool.last_round_at
FROM watch JOIN pool ON pool.id = pool_id;

CREATE VIEW report_rounds AS SELECT * FROM round_tally;

CREATE VIEW report_days AS SELECT * FROM day_tally;

CREATE VIEW report_slices AS SELECT watch_id, lane, day, kind, name, replies, total FROM slice_tally;

-- One row for each metric that moved.
CREATE VIEW report_incidents AS
SELECT id, watch_id, severity, state, cause, onset, opened_at, closed_at,
       change ->> 'metric' AS metric,
       (change ->> 'before')::float AS before,
       (change ->> 'after')::float AS after
FROM incident LEFT JOIN json_array_elements(changes) AS change ON true;

CREATE VIEW report_weeks AS SELECT * FROM week_result;
