-- The state and the note are those of `Watch.standing`. Replacing the view keeps the grants on it.

CREATE OR REPLACE VIEW report_watches AS
SELECT watch.id, route, watch.endpoint, coalesce(model_shown_as, watch.model) AS model, served_model,
       concat_ws('/', nullif(watch.endpoint, ''), coalesce(model_shown_as, watch.model)) AS deployment,
       CASE
           WHEN retired_at IS NOT NULL THEN 'retired'
           WHEN stale_at < now() AND watch.state <> 'incident' THEN 'blind'
           ELSE watch.state
       END AS state,
       requests_per_day, findable_drop, findable_hours, last_seen_at, pool.last_round_at,
       CASE
           WHEN retired_at IS NOT NULL THEN NULL
           WHEN stale_at < now() THEN 'no recent cycle: is the daemon running?'
           ELSE note
       END AS note
FROM watch JOIN pool ON pool.id = pool_id;

-- These gain the new metrics' columns.

CREATE OR REPLACE VIEW report_rounds AS SELECT * FROM round_tally;

CREATE OR REPLACE VIEW report_days AS SELECT * FROM day_tally;
