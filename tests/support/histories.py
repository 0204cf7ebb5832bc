"""Random histories of one installation: the real jobs, through weeks of edits, faults and regressions."""

import json
from collections import Counter
from contextlib import ExitStack, closing
from datetime import timedelta
from random import Random

from monitor.config import load_config
from monitor.incidents.actions import accept
from monitor.store.database import open_store
from monitor.store.incidents import HealthAlert
from monitor.store.spending import Spending
from monitor.store.tables import Watch
from tests.support.provider import Fault, Provider, Say
from tests.support.world import FENCED, GOOD, PRICE

MODELS = {"orders": "m", "returns": "m", "search": "m2"}  # `m2` has an endpoint of its own.
PRIVATE = ("medical-intake", "emma-therapy")
SECRET = "gout"
FAULTS = {
    "503": Fault(503),
    "429": Fault(429),
    "401": Fault(401),
    "504": Fault(504),  # It may be billed.
    "400": Fault(400, {"error": {"message": "Unsupported.", "param": "max_tokens"}}),
}
PATIENCE = timedelta(
    days=2.5
)  # For a break of most replies to be paged, on the least budget that is not thin.


class History:
    """Each step does one thing, lets time pass, and checks the promises. `story` tells what was done."""

    def __init__(self, world, seed):
        self.world, self.random, self.story = world, Random(seed), []
        self.fault = {}  # By model or route: the share of calls that fail, and how.
        self.broken = {}  # By route: when it broke, and whether it was able to see that.
        self.fixed_at, self.blind_since = {}, {}
        self.accepted, self.closed = set(), set()
        self.billed = Counter()  # By day and unit, at the provider's own count.
        self.caps = Counter()  # The highest that each day has had.
        self.typo = False
        self.sendings = Counter()
        self._servers, self._running = ExitStack(), ExitStack()

    def play(self, days):
        world = self.world
        with self._servers, self._running:
            self._set_up()
            end = world.now + timedelta(days=days)
            self._pass(96)
            while world.now < end:
                [step] = self.random.choices(*zip(*self._STEPS.items(), strict=True))
                self.story.append(f"{world.now:%d %H:%M} {step.__name__}: {step(self)}")
                self._pass(self.random.choice([1, 3, 6, 12, 24]))

    def _set_up(self):
        world = self.world
        world.as_in_production(usd_per_month=self.random.choice([40, 60]))
        world.random = Random(self.random.random())
        self.providers = [world.provider, self._servers.enter_context(Provider())]
        for provider in self.providers:
            provider.script = self._answer
        common = {"prices": {"m*": PRICE}, "retries": 0, "concurrency": 1}
        self.every = self.random.choice([1, 4, 6, 6, 8, 8])
        world.configure(
            endpoints=[
                {"name": "main", "base_url": self.providers[0].url, "models": ["m", "u*", "x*"], **common},
                {"name": "other", "base_url": self.providers[1].url, "models": ["m2", "*-mini"], **common},
            ],
            replay={"every": f"{self.every}h"},
            routes={"medical-*": {"numbers_only": True}, "emma-therapy": {"numbers_only": True}},
            privacy={"share_examples": ["*"]},
        )
        self.restart()

    def _answer(self, call):
        route = next((route for route in MODELS if route in call.prompt.last_user_text), None)
        dice = Random(f"{call.prompt.text} {self.world.now} {self.sendings[call.prompt.text]}")
        self.sendings[call.prompt.text] += 1
        share, fault = self.fault.get(route) or self.fault.get(call.body["model"]) or (0, None)
        if dice.random() < share:
            return FAULTS[fault]
        text = self._reply(route, dice)
        tokens, day = (len(json.dumps(call.body)) // 4, len(text) // 4 + 1), self.world.now.date()
        unit = next(iter(self.world.settings["replay"]["budget"]))
        dollars = (tokens[0] * PRICE["input"] + tokens[1] * PRICE["output"]) / 1e6
        self.billed[day, unit] += sum(tokens) if unit == "tokens_per_day" else dollars * 31
        return Say(text)

    def _reply(self, route, dice):
        return FENCED if dice.random() < (0.8 if route in self.broken else 0.02) else GOOD

    def _traffic(self):
        world = self.world
        for route, model in MODELS.items():
            for _ in range(4):
                text = f"I am Maria Okafor. Send {self.random.randrange(10**4)} lamps to {route}."
                world.write(
                    world.record(text, route=route, model=model, reply=self._reply(route, self.random))
                )
        world.write(world.record(f"I have {SECRET}.", route=self.random.choice(PRIVATE), reply=f"{SECRET}!"))

    def _pass(self, hours):
        end = self.world.now + timedelta(hours=hours)
        while self.world.now < end:
            [(unit, cap)] = self.world.settings["replay"]["budget"].items()
            for day in (self.world.now.date(), (self.world.now + timedelta(hours=6)).date()):
                self.caps[day, unit] = max(self.caps[day, unit], cap)
            hours = min(6, (end - self.world.now) / timedelta(hours=1))
            self.schedule.run(hours, self._traffic, step=timedelta(hours=6))
        self._check()

    # What can happen.

    def restart(self):
        self._running.close()
        self.world.configure()
        self.schedule = self._running.enter_context(self.world.schedule())

    def edit_privacy(self):
        edit = self.random.choice(
            [
                {"allow": [f"Word{self.random.randrange(9)}"]},
                {"patterns": [r"\b1\d+"]},
                {"patterns": ["lamps"]},
            ]
        )
        self.world.configure(privacy=edit)
        self.restart()
        return edit

    def edit_routes(self):
        name = self.random.choice([*MODELS, *PRIVATE[:1], "*"])
        edit = self.random.choice(
            [
                {"priority": 3},
                {"checks": {"add": [{"words": {"max": 40}}]}},
                {"checks": {"mute": ["*keys*"]}},
                {},
            ]
        )
        self.world.configure(routes={name: edit})
        self.restart()
        return name, edit

    def edit_endpoint(self):
        main = self.world.settings["endpoints"][0]
        if self.typo or self.random.random() < 0.6:
            self.typo = not self.typo
            main["models"][0] = "n" if self.typo else "m"
        else:
            main["name"] += "+"
        self.restart()
        return main["name"], main["models"]

    def edit_budget(self):
        budget = self.random.choice(
            [{"usd_per_month": 2}, {"usd_per_month": 30}, {"usd_per_month": 80}, {"tokens_per_day": 10_000}]
        )
        self.world.configure(replay={"budget": budget})
        self.restart()
        return budget

    def log_odd_records(self):
        world = self.world
        odd = self.random.choice(["unpriced", "x-mini", "nobody's", "a\0b", "z" * 400])
        world.write(world.record(route="stray", model=odd), world.record(route=odd), {"request": 7}, [], "?")
        world.write(world.record() | {"time": "1970-01-01T00:00:00Z", "route": "stray"})
        return odd[:10]

    def start_fault(self):
        where = self.random.choice([*MODELS, *MODELS.values()])
        self.fault[where] = self.random.choice([0.1, 0.45, 1, 1]), self.random.choice(list(FAULTS))
        return where, self.fault[where]

    def end_faults(self):
        self.fault.clear()

    def undo_bad_edits(self):
        self.typo, self.world.settings["endpoints"][0]["models"][0] = False, "m"
        self.world.configure(replay={"budget": {"usd_per_month": 60}})
        self.restart()

    def break_route(self):
        route = self.random.choice(list(MODELS))
        self.broken.setdefault(route, (self.world.now, self.world.states().get(route) == "steady"))
        return route

    def fix_routes(self):
        self.fixed_at |= dict.fromkeys(self.broken, self.world.now)
        self.broken.clear()

    def accept_one(self):
        for incident in [each for each in self.world.regressions() if not each.closed_at][:1]:
            config = load_config(self.world.config_path)
            with closing(open_store(config)) as store, store.write() as session:
                accept(session, config, incident.id, "ana", self.world.now)
            self.accepted.add(incident.id)
            if (route := self._route_of(incident)) in self.broken:
                self.broken[route] = self.broken[route][0], False
            return route
        return None

    _STEPS = {  # noqa: RUF012
        restart: 2,
        edit_privacy: 2,
        edit_routes: 2,
        edit_endpoint: 2,
        edit_budget: 2,
        log_odd_records: 2,
        start_fault: 3,
        end_faults: 3,
        break_route: 3,
        undo_bad_edits: 2,
        fix_routes: 1,
        accept_one: 0.5,
    }

    # What must hold.

    def _check(self):
        self._nothing_private_is_stored_or_sent()
        self._spending_is_under_the_cap()
        self._no_incident_opens_without_cause()
        self._no_incident_closes_without_cause()
        self._each_fixed_route_recovers()
        self._each_break_is_paged_or_explained()
        self._each_watch_is_tested_or_says_why()

    def _nothing_private_is_stored_or_sent(self):
        sent = [call.prompt.text for provider in self.providers for call in provider.calls]
        said = [post.everything for post in self.world.slack.posts]
        for provider in self.providers:
            provider.calls.clear()
        assert not any(SECRET in text or "Okafor" in text for text in sent + said)
        stored = self.world.stored_bytes()
        assert f"have {SECRET}".encode() not in stored
        assert f"{SECRET}!".encode() not in stored

    def _spending_is_under_the_cap(self):
        booked = Counter()
        for row in self.world.rows(Spending):
            unit, days = ("usd_per_month", 31) if row.in_dollars else ("tokens_per_day", 1)
            booked[row.day, unit] = row.amount * days
        for spent in (self.billed, booked):
            for day, unit in spent:
                # A month's budget may use what earlier days left.
                days = [
                    d for d, u in booked if u == unit and (d == day or (d < day and u == "usd_per_month"))
                ]
                assert sum(spent[d, unit] for d in days) <= sum(self.caps[d, unit] for d in days) + 1e-6

    def _no_incident_opens_without_cause(self):
        for incident in self.world.regressions():
            ever_broken = self._route_of(incident) in self.broken | self.fixed_at
            assert ever_broken or incident.metrics == ["rejected"]

    def _each_fixed_route_recovers(self):
        world = self.world
        for incident in (each for each in world.regressions() if not each.closed_at):
            route = self._route_of(incident)
            if route in self.fixed_at and (route in self.broken or self.fault or self._is_explained(route)):
                self.fixed_at[route] = world.now
            elif route in self.fixed_at and "format" in incident.metrics:
                assert world.now - self.fixed_at[route] < 3 * PATIENCE, f"{route} is fixed, and still open"

    def _no_incident_closes_without_cause(self):
        for incident in self.world.regressions():
            route = self._route_of(incident)
            if not incident.closed_at or incident.id in self.closed:
                continue
            self.closed.add(incident.id)
            if incident.state == "accepted":
                assert incident.id in self.accepted
            elif incident.state == "dropped":  # No step here deletes a baseline, so no reason will do.
                raise AssertionError(f"{route} was dropped: {incident.reason}")
            elif "format" in incident.metrics and route in self.broken:
                assert self.broken[route][0] > incident.opened_at, (
                    f"{route} is called recovered, and is broken"
                )

    def _each_break_is_paged_or_explained(self):
        world = self.world
        watches = {watch.id: watch.route for watch in world.rows(Watch)}
        paged = {watches[each.watch_id] for each in world.regressions() if not each.closed_at}
        for route, (since, could_see) in self.broken.items():
            if self._is_explained(route):  # Once it can see again, it has the same time as at first.
                self.broken[route] = world.now if route not in paged else since, could_see
            elif could_see and route not in paged:
                assert world.now - since < PATIENCE, f"{route} is broken, and nobody is told"

    def _each_watch_is_tested_or_says_why(self):
        world = self.world
        for route, watch in world.status().items():
            assert watch.state not in ("blind", "thin", "logs only") or watch.note
            if watch.state in ("thin", "logs only") and route in MODELS:
                assert self._is_explained(route), f"{route} is {watch.state}, and nobody is told"
            seeing = watch.state != "blind" or self._is_explained(route)
            self.blind_since[route] = world.now if seeing else self.blind_since.get(route, world.now)
            assert world.now - self.blind_since[route] < PATIENCE, f"{route} is blind, and nobody is told"
            if watch.state == "steady":
                assert route not in PRIVATE
                assert not (self.typo and watch.model == "m")
        posts = Counter(kind for kind, _ in world.health_posts())
        assert posts["alert"] - posts["all clear"] >= len(world.rows(HealthAlert))

    def _is_explained(self, route):
        return any(f"{route} (" in trouble.problem for trouble in self.world.rows(HealthAlert))

    def _route_of(self, incident):
        return self.world.rows(Watch, Watch.id == incident.watch_id)[0].route
