"""Short ways to make and send replays."""

from monitor.replay.budget import MemoryBudget
from monitor.replay.replayer import Replayer
from monitor.replay.request import ReplayRequest


def ask(text="Hi", endpoint="main", model="m", stream=False, **fields):
    body = {"model": "logged", "messages": [{"role": "user", "content": text}], **fields}
    return ReplayRequest(endpoint, model, "openai-chat", body, stream)


def send(provider, requests, budget=None, stop=None, **settings):
    with Replayer([provider.endpoint(**settings)], budget or MemoryBudget(1e9)) as replayer:
        return replayer.send_all(requests, stop)


def kinds(outcomes):
    return [outcome.failure and outcome.failure.kind for outcome in outcomes]
