import gzip
import json
import tracemalloc
import zlib

import pytest

from tests.support.provider import Fault, Say
from tests.support.provider_bodies import RESPONSES
from tests.support.replays import ask, kinds, send


def zstd(data):
    return pytest.importorskip("zstandard").compress(data)  # httpx decodes it only where it is installed.


COMPRESSORS = {
    "identity": bytes,
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "zstd": zstd,
    "zstd, GZIP": lambda data: gzip.compress(zstd(data)),
}
each_encoding = pytest.mark.parametrize("encoding", COMPRESSORS)
whole_or_streamed = pytest.mark.parametrize("stream", [False, True])


def compressed(text, encoding, stream):
    whole, events = RESPONSES["openai-chat"](Say(text), {}, (5, 6))
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events) if stream else json.dumps(whole)
    response = Fault(200, COMPRESSORS[encoding](body.encode()), {"content-encoding": encoding})
    return lambda _: response


@each_encoding
@whole_or_streamed
def test_a_compressed_reply_is_read(provider, encoding, stream):
    text = " ".join(map(str, range(5000)))
    provider.script = compressed(text, encoding, stream)
    [outcome] = send(provider, [ask(stream=stream)])
    assert outcome.answer.reply.text == text


@each_encoding
@whole_or_streamed
def test_a_huge_reply_is_dropped_before_it_fills_the_memory(provider, encoding, stream):
    provider.script = compressed("a" * 40_000_000, encoding, stream)
    tracemalloc.start()
    [outcome] = send(provider, [ask(stream=stream)])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 25e6
    assert "too large: over 16 MB" in str(outcome.failure)
    assert len(provider.calls) == 1


def test_a_body_that_is_not_compressed_as_it_says_is_a_failure(provider):
    provider.script = lambda _: Fault(200, b"plain text", {"content-encoding": "gzip"})
    assert kinds(send(provider, [ask()], retries=0)) == ["server"]


def test_no_reply_is_kept_with_over_a_megabyte_of_text(provider):
    provider.script = lambda _: "a" * 1_100_000
    assert kinds(send(provider, [ask()])) == ["too_large"]


def test_a_round_keeps_a_hundred_megabytes_at_most(provider):
    provider.script = lambda _: "a" * 990_000
    outcomes = send(provider, [ask()] * 110)
    assert (kinds(outcomes).count(None), kinds(outcomes).count("too_large")) == (101, 9)
