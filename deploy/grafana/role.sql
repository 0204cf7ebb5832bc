-- The role that Grafana reads with. Run this in driftpanel's database after the daemon's first start,
-- then give the role a password: \password driftpanel_grafana
CREATE ROLE driftpanel_grafana LOGIN;
ALTER ROLE driftpanel_grafana SET default_transaction_read_only = on;
ALTER ROLE driftpanel_grafana SET statement_timeout = '10s';
GRANT SELECT ON report_watches, report_rounds, report_days, report_slices, report_incidents, report_weeks
    TO driftpanel_grafana;
