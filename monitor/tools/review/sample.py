"""The sample under review and its marks. Text is looked up each time, so erased text stays erased."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import Session, col, delete, func, select

from detectors.checks import score
from detectors.conversation import Reply
from monitor.config import Config
from monitor.errors import UserError
from monitor.probes.replays import LONGEST_EXAMPLE
from monitor.providers import bodies
from monitor.routes.checks import Scorer
from monitor.store.checkpoints import save_checkpoint
from monitor.store.database import Store
from monitor.store.reviews import ReviewItem, ReviewMark
from monitor.store.tables import Probe, Replay
from monitor.tools.review.error_rates import Agreement, Rate, agreements, rates
from monitor.tools.review.sampling import draw
from monitor.tools.review.verdicts import verdict_groups

TAGS = ("format error", "extraction failure", "wrong answer", "ambiguous check")
_VERDICTS = {"full": "met", "partial": "partly met", "none": "not met"}
_RECENT = timedelta(days=30)


@dataclass(frozen=True, repr=False)
class ReviewCard:
    """An item as a reviewer sees it. Its text is redacted."""

    id: int
    route: str
    check: str
    asks: str
    verdict: str
    reason: str
    prompt: str
    reply: str


class ReviewSample:
    def __init__(self, config: Config, store: Store, now: datetime) -> None:
        self._scorer = Scorer(config)
        self._store = store
        self._now = now

    def draw(self, size: int) -> None:
        """Replace the sample, and its marks with it."""
        with self._store.read() as session:
            chance = random.Random(session.scalar(select(func.max(ReviewItem.id))) or 0)  # New at each draw.
            items = draw(verdict_groups(session, self._scorer, self._now - _RECENT), size, chance)
        if not items:
            raise UserError("there are no scored replays to review yet; let `driftpanel run` do a few cycles")
        with self._store.write() as session:
            session.exec(delete(ReviewItem))
            session.add_all(items)

    def cards(self) -> list[ReviewCard]:
        """Those of the sample whose text is still stored."""
        with self._store.read() as session:
            rows = select(ReviewItem, Replay, Probe).select_from(ReviewItem).join(Replay).join(Probe)
            readable = rows.where(col(Replay.text).is_not(None)).order_by(col(ReviewItem.id))
            return [self._card(*row) for row in session.exec(readable)]

    def marked_by(self, reviewer: str) -> Collection[int]:
        with self._store.read() as session:
            return set(session.exec(select(ReviewMark.item_id).where(ReviewMark.reviewer == reviewer)))

    def save(self, marks: Sequence[ReviewMark]) -> int:
        """Store the marks of items that are in the sample, and the weekly report's figure. Says how many."""
        with self._store.write() as session:
            known = set(session.exec(select(ReviewItem.id)))
            saved = [session.merge(mark) for mark in marks if mark.item_id in known]
            if saved:
                [whole, *_], _ = _figures(session)
                figure = {"reviewed": whole.reviewed, "wrong": whole.wrong, "interval": whole.interval}
                save_checkpoint(session, "review", {**figure, "at": self._now.isoformat()})
        return len(saved)

    def figures(self) -> tuple[list[Rate], list[Agreement]]:
        with self._store.read() as session:
            return _figures(session)

    def _card(self, item: ReviewItem, replay: Replay, probe: Probe) -> ReviewCard:
        text, asked = replay.text or "", bodies.prompt_of(probe.api, probe.request)
        results = score(self._scorer.load(probe.checks), Reply(text, prompt=asked)).results
        result = next(result for result in results if result.name == item.name)
        # Reasons are not stored, and the kept text may be cut or have been a tool call.
        reason = result.reason if result.verdict == item.verdict else ""
        prompt = "\n".join(f"{turn.role}: {turn.text}" for turn in asked.turns)
        if len(text) >= LONGEST_EXAMPLE:
            text += f"\n[Only the start of {replay.length:,} characters was kept.]"
        return ReviewCard(
            item.id,
            item.route,
            item.name,
            result.check.describe(),
            _VERDICTS[item.verdict],
            reason,
            prompt,
            text,
        )


def _figures(session: Session) -> tuple[list[Rate], list[Agreement]]:
    marks = session.exec(select(ReviewMark)).all()
    return rates(session.exec(select(ReviewItem)).all(), marks), agreements(marks)
