"""The panels' SQL, over the `report_*` views."""

from alerts.report.values import THIN
from detectors.observation import AMOUNTS, MEANINGS

THE_WATCH = "watch_id = nullif(${watch:sqlstring}, '')::int"
ROUTES = "SELECT DISTINCT route FROM report_watches ORDER BY 1"
MODELS = "SELECT DISTINCT model FROM report_watches WHERE route = ${route:sqlstring} ORDER BY 1"
WATCHES = """SELECT id AS __value, deployment AS __text FROM report_watches
WHERE route = ${route:sqlstring} AND model = ${model:sqlstring} ORDER BY 2"""

# Every UTC day that the range touches, so that a range of a few hours still has its day.
_DAYS = "day > $__timeFrom()::timestamptz - interval '24 hours' AND day < $__timeTo()"
_PAID = "lane <> 'live'"  # Replays, the tripwire and the judge.
_WATCH_COLUMNS = 'route AS "Route", model AS "Model", watch_id AS "Watch"'
_NAMED = "JOIN (SELECT id AS watch_id, route, model FROM report_watches) names USING (watch_id)"
_LATEST_WEEK = """ended_at = (SELECT max(ended_at) FROM report_weeks
  WHERE ended_at <= $__timeTo()::timestamptz + interval '1 minute')"""
_EXPENSE_COLUMNS = {"latency": "latency_ms", "cost": "output_tokens"}
_ROUNDS = f"FROM report_rounds WHERE {THE_WATCH} AND $__timeFilter(at)"


def _rate(metric: str) -> str:
    return f"sum({metric})::float / nullif(sum({metric}_scored), 0)"


def _mean(metric: str) -> str:
    return f"sum({_EXPENSE_COLUMNS[metric]}) / nullif(sum(replies), 0)"


def watches_in(*states: str) -> str:
    listed = ", ".join(f"'{state}'" for state in states)
    return f'SELECT count(*) AS "Watches" FROM report_watches WHERE state IN ({listed})'


def total(amount: str, lanes: str = _PAID) -> str:
    return f'SELECT sum({amount}) AS "Total" FROM report_days WHERE {lanes} AND {_DAYS}'


FLEET = f"""SELECT route AS "Route", model AS "Model", id AS "Watch", state AS "State",
  constraints AS "Constraints", format AS "Format", shape AS "Shape", answers AS "Answers",
  refusal AS "Refusals", length AS "Length", latency AS "Response time", cost AS "Billed output",
  replays AS "Replays", findable_drop AS "Findable drop", last_round_at AS "Last round", note AS "Note"
FROM report_watches LEFT JOIN (
  SELECT watch_id, {_rate("constraints")} AS constraints, {_rate("format")} AS format,
    {_rate("shape")} AS shape, {_rate("answers")} AS answers, {_rate("refusal")} AS refusal,
    {_mean("latency")} AS latency, {_mean("cost")} AS cost, sum(replies) AS replays,
    exp(sum(log_length) / nullif(sum(replies), 0)) - 1 AS length
  FROM report_days WHERE lane = 'replay' AND {_DAYS} GROUP BY 1
) days ON watch_id = id
WHERE state <> 'retired'
ORDER BY array_position(ARRAY['incident', 'suspect', 'blind', 'thin'], state::text), route, model"""


def by_deployment(metric: str) -> str:
    value = _mean(metric) if metric in _EXPENSE_COLUMNS else _rate(metric)
    return f"""SELECT day AS time, deployment AS metric, {value} AS value
FROM report_days JOIN report_watches ON id = watch_id
WHERE lane = 'replay' AND {_DAYS} GROUP BY 1, 2 ORDER BY 1, 2"""


def incidents(scope: str = "true") -> str:
    def worded(column: str) -> str:
        amounts = (f"WHEN '{m}' THEN round({column}) || ' {MEANINGS[m].unit}'" for m in AMOUNTS)
        return f"CASE metric {' '.join(amounts)} ELSE round({column} * 100) || '%' END"

    return f"""SELECT id AS "Number", {_WATCH_COLUMNS}, severity AS "Severity", state AS "State",
  cause AS "Cause", metric AS "Metric", {worded("before")} AS "Before", {worded("after")} AS "After",
  onset AS "Started", closed_at AS "Ended"
FROM report_incidents {_NAMED}
WHERE {scope} AND onset < $__timeTo() AND (closed_at IS NULL OR closed_at >= $__timeFrom())
ORDER BY closed_at DESC NULLS FIRST, id DESC"""


def rate_series(metric: str) -> str:
    """With Wilson's 95% interval."""
    centre, reach = "k + 1.9208", "1.96 * sqrt(k * (n - k) / n + 0.9604)"
    return f"""SELECT time, k / n AS "Replays", ({centre} - {reach}) / (n + 3.8416) AS "Low",
  ({centre} + {reach}) / (n + 3.8416) AS "High", logged AS "Logs"
FROM (
  SELECT $__timeGroupAlias(at, $__interval), {_sum(metric, "replay")}::float AS k,
    nullif({_sum(f"{metric}_scored", "replay")}, 0) AS n,
    {_sum(metric, "live")}::float / nullif({_sum(f"{metric}_scored", "live")}, 0) AS logged
  {_ROUNDS} GROUP BY 1
) sums ORDER BY 1"""


def length_series() -> str:
    """The geometric mean, with its 95% interval."""
    reach = "1.96 * sqrt(greatest(squares - total * total / n, 0) / n / greatest(n - 1, 1))"
    return f"""SELECT time, exp(total / n) - 1 AS "Replays", exp(total / n - {reach}) - 1 AS "Low",
  exp(total / n + {reach}) - 1 AS "High", exp(logged) - 1 AS "Logs"
FROM (
  SELECT $__timeGroupAlias(at, $__interval), {_sum("log_length", "replay")} AS total,
    {_sum("log_length_squares", "replay")} AS squares, nullif({_sum("replies", "replay")}, 0) AS n,
    {_sum("log_length", "live")} / nullif({_sum("replies", "live")}, 0) AS logged
  {_ROUNDS} GROUP BY 1
) sums ORDER BY 1"""


def expense_series(metric: str) -> str:
    """The mean of a replay. Its 95% interval follows from the scatter in the range's histogram."""
    factor = "exp(1.96 * sqrt(scatter / greatest(n - 1, 1)))"
    return f"""SELECT time, mean AS "Replays", mean / {factor} AS "Low", mean * {factor} AS "High"
FROM ({replay_series(f"{_mean(metric)} AS mean, sum(replies) AS n")}) sums, (
  SELECT greatest(sum(replies) * sum(total * total / replies) / nullif(sum(total) ^ 2, 0) - 1, 0) AS scatter
  {_slices(f"'{metric}'", THE_WATCH)}
) histogram ORDER BY 1"""


def _sum(column: str, lane: str) -> str:
    return f"(sum({column}) FILTER (WHERE lane = '{lane}'))"


def replay_series(columns: str) -> str:
    return f"""SELECT $__timeGroupAlias(at, $__interval), {columns}
{_ROUNDS} AND lane = 'replay' GROUP BY 1 ORDER BY 1"""


def _slices(kinds: str, scope: str) -> str:
    return f"FROM report_slices WHERE {scope} AND kind IN ({kinds}) AND lane = 'replay' AND {_DAYS}"


def pass_rates(kind: str, scope: str = "true") -> str:
    return f"""SELECT name AS "{kind.title()}", sum(total) / sum(replies) AS "Passed",
  sum(replies) AS "Replies", CASE WHEN sum(replies) < {THIN} THEN 'thin' ELSE '' END AS "Note"
{_slices(f"'{kind}'", scope)} GROUP BY 1 ORDER BY 1"""


def causes(scope: str = "true") -> str:
    return f"""SELECT name AS "Cause", sum(replies) AS "Replies"
{_slices("'cause'", scope)} GROUP BY 1 ORDER BY 2 DESC, 1"""


def versions(scope: str = "true") -> str:
    kinds = "'model', 'fingerprint', 'host', 'parameter', 'scorer'"
    return f"""SELECT kind AS "Kind", name AS "Value", sum(replies) AS "Replies",
  min(day) AS "First day", max(day) AS "Last day"
{_slices(kinds, scope)} GROUP BY 1, 2 ORDER BY 1, 3 DESC LIMIT 200"""


def spread(kind: str, scope: str = "true") -> str:
    """Percentiles of an amount, each the mean of the histogram's bucket that holds it."""
    return f"""SELECT {_WATCH_COLUMNS}, min(mean) FILTER (WHERE below >= 0.1) AS "10%",
  min(mean) FILTER (WHERE below >= 0.5) AS "Median", min(mean) FILTER (WHERE below >= 0.9) AS "90%"
FROM (
  SELECT watch_id, sum(total) / sum(replies) AS mean,
    sum(sum(replies)) OVER (PARTITION BY watch_id ORDER BY name::int)
      / sum(sum(replies)) OVER (PARTITION BY watch_id) AS below
  {_slices(f"'{kind}'", scope)} GROUP BY watch_id, name
) buckets {_NAMED} GROUP BY 1, 2, 3 ORDER BY 1, 2"""


COSTS = f"""SELECT {_WATCH_COLUMNS},
  CASE lane WHEN 'replay' THEN 'replays' ELSE lane || ', for all its routes' END AS "Calls",
  sum(replies) AS "Replies", sum(errors) AS "Errors",
  sum(input_tokens) AS "Tokens in", sum(output_tokens) AS "Tokens out",
  CASE WHEN sum(unpriced) = 0 THEN sum(usd) END AS "Cost"
FROM report_days {_NAMED} WHERE {_PAID} AND {_DAYS} GROUP BY 1, 2, 3, 4 ORDER BY 7 DESC, 1"""

WEEK_METRICS = f"""SELECT {_WATCH_COLUMNS}, status AS "State", metric AS "Metric", level AS "This week",
  last_week AS "Against last week", baseline AS "Against first baseline", replies AS "Replies",
  findable_drop AS "Findable drop"
FROM report_weeks {_NAMED} WHERE {_LATEST_WEEK} ORDER BY place"""


def week_column(column: str, title: str) -> str:
    return f"""SELECT {_WATCH_COLUMNS}, status AS "State", {column} AS "{title}"
FROM report_weeks {_NAMED} WHERE {_LATEST_WEEK} AND {column} <> ''
GROUP BY 1, 2, 3, 4, 5 ORDER BY min(place)"""
