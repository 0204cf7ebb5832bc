from hypothesis import given, settings
from hypothesis import strategies as st

from alerts.report.charts import LEFT, RIGHT, Timeline

HOUR = 3600


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1e6), min_size=1), st.lists(st.floats(-1e6, 2e6)))
def test_times_stay_in_order_and_inside_the_plot(known, asked):
    places = list(map(Timeline(known).x, sorted(asked)))
    assert places == sorted(places)
    assert all(LEFT <= place <= RIGHT for place in places)


def test_a_long_history_is_to_scale_and_an_outage_breaks_its_line():
    timeline = Timeline([hour * HOUR for hour in (*range(20), *range(60, 101))])
    assert timeline.x(50 * HOUR) == (LEFT + RIGHT) / 2
    assert HOUR < timeline.longest_step < 40 * HOUR


def test_two_short_runs_far_apart_share_the_width():
    assert Timeline([0, 1, 2, 5 * HOUR, 5 * HOUR + 1]).x(2) == (LEFT + RIGHT) / 2
