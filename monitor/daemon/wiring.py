"""Builds the jobs, and hands each what it uses."""

import threading
from dataclasses import dataclass
from functools import partial

from monitor.clock import Clock
from monitor.config import Config
from monitor.daemon.worker import Job
from monitor.jobs.intake.job import IntakeJob
from monitor.jobs.intake.live import LiveScorer
from monitor.jobs.intake.panels import PanelFiller
from monitor.jobs.notify.job import NotifyJob
from monitor.jobs.publish.job import PublishJob
from monitor.jobs.retention import apply_retention
from monitor.jobs.startup import StartupJob
from monitor.jobs.tripwire.job import TripwireJob
from monitor.jobs.watch.habits import HabitScorer
from monitor.jobs.watch.job import WatchJob
from monitor.jobs.watch.panel_updates import PanelUpdater
from monitor.jobs.watch.sending import RoundSender
from monitor.judge.grader import JudgeGrader, refuse_unpriced_judge
from monitor.judge.rounds import RoundJudge
from monitor.judge.trust import reset_if_changed
from monitor.logs.sources import open_source
from monitor.privacy.redactor import Redactor
from monitor.probes.costs import Tariffs
from monitor.probes.maker import ProbeMaker
from monitor.replay.replayer import Replayer
from monitor.routes.checks import Scorer
from monitor.routes.safe_names import SafeNames
from monitor.store.database import Store
from monitor.store.keys import key_of_store
from monitor.store.replicas import StoredReplicas
from monitor.store.spending import DailyCap


@dataclass(frozen=True)
class Jobs:
    at_start: list[Job]
    intake: IntakeJob
    tripwire: TripwireJob
    watch: WatchJob
    notify: NotifyJob
    publish: PublishJob
    retention: Job
    replayer: Replayer  # To be closed when they are done.


def wire(config: Config, store: Store, clock: Clock, stopping: threading.Event, *, paced: bool) -> Jobs:
    refuse_unpriced_judge(config)
    settings, budget = config.policy(paced=paced), config.replay.budget
    scorer, grader = Scorer(config), JudgeGrader(config)
    cap = DailyCap(store, budget, clock)
    replayer = Replayer(config.endpoints, cap, StoredReplicas(store))
    key = key_of_store(config, store)
    redactor = Redactor(config.privacy, key)
    labels = SafeNames(config, redactor, key)
    maker = ProbeMaker(config, scorer, redactor, key, grader)
    tariffs = Tariffs(config, settings, grader)

    startup = StartupJob(config, labels, scorer, redactor, maker, clock)
    live = LiveScorer(config, settings, scorer, labels)
    filler = PanelFiller(settings, tariffs, maker, stopping)
    source, own_replies = open_source(config.source), replayer.response_ids
    updater = PanelUpdater(maker, scorer, redactor, tariffs, clock, stopping)
    sender = RoundSender(replayer, scorer, labels, budget.in_dollars, clock, stopping)
    regrade = RoundJudge(config, replayer, scorer, redactor, clock, stopping).regrade
    habits = HabitScorer(config, labels, redactor)
    return Jobs(
        at_start=[partial(reset_if_changed, config, clock), startup.run],
        intake=IntakeJob(config, source, own_replies, key, labels, scorer, live, filler, clock, stopping),
        tripwire=TripwireJob(config, settings, tariffs, replayer, clock, stopping),
        watch=WatchJob(config, settings, cap, tariffs, updater, sender, regrade, habits, redactor, clock),
        notify=NotifyJob(config, clock),
        publish=PublishJob(config, clock),
        retention=partial(apply_retention, config, clock, stopping),
        replayer=replayer,
    )
