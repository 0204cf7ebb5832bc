from hypothesis import given
from hypothesis import strategies as st

from monitor.logs.duplicates import counted_once
from monitor.logs.exchange import Exchange
from tests.support.record_builders import langfuse, read, read_all


def generation(id, trace="t", parent=None, name="OpenAI-generation", reply="Hello", second=0):
    place = {"id": id, "traceId": trace, "parentObservationId": parent, "name": name}
    return read(langfuse(reply) | place | {"startTime": f"2027-01-02T09:00:{second:02}Z"})


def kept(*items):
    return [(item.id, item.route) for item in counted_once(items) if isinstance(item, Exchange)]


def test_a_framework_and_its_sdk_log_one_call_and_the_label_stays():
    assert kept(generation("sdk", parent="outer"), generation("outer", name="greet")) == [("sdk", "greet")]
    assert len(kept(generation("sdk", trace="lost", second=1), generation("outer", name="ChatOpenAI"))) == 1


def test_the_same_request_twice_is_two_calls():
    assert len(kept(generation("a"), generation("b"))) == 2
    assert len(kept(generation("a", name="greet"), generation("b", name="welcome"))) == 2
    assert len(kept(generation("a", trace="other", second=30), generation("b", name="ChatOpenAI"))) == 2
    assert len(kept(generation("step", parent="agent"), generation("agent", reply="Done"))) == 2


@given(st.permutations(range(12)))
def test_calls_count_once_in_any_order_and_no_record_goes_uncounted(order):
    records = [
        generation(
            f"{n}", trace=f"t{n // 2}", parent=f"{n + 1}" if n % 2 == 0 else None, reply=f"Hi {n // 2}"
        )
        for n in order
    ]
    assert (len(kept(*records)), len(list(counted_once(records)))) == (6, 12)


def test_a_batch_that_groups_its_spans_by_library_counts_each_call_once():
    def scope(name, **more):
        def span(call):
            said = {"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": f"Count to {call}."}
            said |= {"gen_ai.request.model": "m", "gen_ai.completion.0.content": "No."} | more
            place = {"traceId": f"t{call}", "spanId": f"{name}{call}", "endTimeUnixNano": str(call)}
            return place | {"name": name, "attributes": said}

        return {"scope": {"name": name}, "spans": [span(call) for call in range(250)]}

    scopes = [scope("sdk"), scope("agents", **{"server.address": "vllm"})]
    items = read_all({"resourceSpans": [{"scopeSpans": scopes}]})
    assert [item.vendor for item in items if isinstance(item, Exchange)] == ["other"] * 250
