"""The numbers that the policy decides by, each with its reason. "Errors" are standard errors.

A hold is an hour's worth of cycles (`Settings.hold`). The minimum effects are in `detectors.observation`.
"""

from detectors.policy.settings import DAY

# The budget
RESERVE = 0.3  # The share of the daily cap that calm replays leave for surges and confirmation.
DAYS_KEPT = 30  # With today, the longest month. No such run of days passes the month's cap.
SAVINGS_A_DAY = 1 / 2  # Of the savings, so that one surge leaves something for the next.
SMALLEST_PANEL = 5  # Fewer probes show too little of a route.
LARGEST_PANEL = 40  # Replayed hourly, more would hardly find a drop sooner.
LEAST_WEIGHT = 0.1  # Of the busiest route's, so that a rare route stays watched beside it.
RESERVE_AT_MIDNIGHT = 0.6  # Calm replays stop at half of the reserve, so their pace aims to leave more.
SLOWEST_PACE = 0.1  # Calm replays slow down after a surge, but never stop.
CYCLES_AHEAD = 20  # Back-to-back cycles shrink so that what is left of the cap pays for this many more,
SMALLEST_CYCLE = 5  # but not under this many replays.
LONGEST_GAP = 1.5  # Cycles. Downtime and clock jumps must neither end a hold nor save up replays.
LOSS_SHARE = RESERVE / 2  # Of a pool's part of the cap: what calls that bring no reply may cost.

# The share of the daily cap that must be left after a replay, from the least urgent to the most
FLOOR_EXTRA = RESERVE  # Warm-ups and short surges.
FLOOR_CALM = RESERVE / 2
FLOOR_CONFIRMING = RESERVE / 6  # One route must not use up what a whole deployment may need tonight.
SEVERAL_ROUTES = 3  # So many that move at once speak for their deployment, and have no floor.

# Baselines and panels
WARM_REPLIES = 10  # With fewer, a probe's history absorbs a drop before the drop shows.
PENDING_REPLIES = 32  # A probe's latest replies stay out of its baseline, since an onset may precede them.
RENEWAL_AGE = 0.9  # Of a probe's life, so that its replacement is warm before the end.
NEW_REVISION_FOR = 7 * DAY  # Until then it can be blamed for a change, and its probes' baselines are shallow.

# Short surges
RAISED_SUMS = 3.0  # Sums this high are worth a closer look, but are no alarm yet.
SHORT_SURGE = 20  # Replays, at least, for a new served model or a like reason.
SHORT_SURGE_SHARE = RESERVE / 2 / (1 - RESERVE)  # Earned beside each calm replay: half of the reserve.
DAYS_SAVED = 3  # Of those earnings, so that a small budget can afford a whole short surge.
SMALLEST_SURGE = 5  # In one of its rounds, or it would hardly outrun the calm pace.

# Alarms
ALARMS_PER_PAGE = 20  # Confirmation passes under one false alarm in this many; see benchmarks/false_pages.py.
FEWEST_LOOKS = 1000  # For each false alarm, so that a tiny installation's threshold is not trivially low.
JUMP = 4  # A rise of the sums in one round that chance seldom gives.
EXPENSE_ALARM = 8  # Replies that are much slower or dearer than their probes' usual, less those that are not.
EXPENSE_STEP = 0.35  # The least logarithmic rise that counts as much, since latency wobbles by about this.
FEWEST_EXPENSES = 5  # Earlier replies to a probe. The first ones are slow while the provider's cache is cold.

# Confirmation
SURGE_ROUNDS_PER_CYCLE = 12  # Five minutes apart, with hourly cycles.
SURGE_FACTOR = 4  # Back to back there are no rounds between cycles, so a surge is this many calm cycles.
SURGE_BATCH = 30  # The least that a pool sends in a round of confirmation, so that it ends soon,
SMALLEST_PART = 3  # or this many for each watch, if that is more.
SURGE_REPLIES = 400  # A surge ends here, to bound its cost,
SURGE_PER_BASELINE = 4  # or at this many times the baseline, whose own error then rules.
TRIP_REPLIES = 80  # A surge that a trip has started ends here, unless a metric is worse
TRIP_HINT = 1.5  # by this many errors.
FEWEST_REPLIES = 10  # With fewer, luck could clear a panel, end an incident or bear out a hard failure.
NOISE = 2  # Errors within which a move is taken for chance.
PAST_MINIMUM = 3  # Errors past the minimum effect. More than the usual two, since every round is a look.
WITHOUT_ALARM = 4  # Errors clear of no change, to page on replays that raised no alarm of their own.
POOLED_PART = 1 / 2  # Of a pool's drop. A route that moved less is not named with the others.
# A hosted model's coin flips can land the other way for hours. So the minimum change of answers is widened by
WAVERING = 1 / 3  # this part of the share of probes whose answers wavered while they learnt,
MOST_WAVERING = 0.1  # but by no more than this, or one unsteady field would hide the others.
LOST_FOR_FREE = 0.05  # The share of lost replies past which the minimum effect is widened,
WIDENED_BY = {"amount": 2, "rate": 0.5, "share": 0.5}  # times this: time-outs take the long replies.

# The clarity (see `differences.clarity`) at which replays bear out a change that the logs have measured
CLEAR_AFTER_LOGS = 3.1  # The logs name one metric and one direction, so this can be under `WITHOUT_ALARM`.
CLEAR_TOGETHER = 2.5  # The logs of several routes fell at once, which traffic seldom makes them do.
CLEAR_AFTER_ALARM = 1.4  # Both lanes raised an alarm.
DOUBTFUL = 1.8  # From here the panel may have moved, so an edit is not blamed alone.
EARLY_LOOK = 10  # Over the root of the fresh replies' count: the errors that an early look forfeits.
RARE_FAILURES = 0.1  # A probe that fails less often than this is taken to be about as reliable as any.
LOGGED_PART = 1 / 4  # Of the drop in the logs. Replays that moved less have no real part in it.
TOGETHER_HOLDS = 3  # Cases that opened this near each other count as one event.

# Causes
STEADY_ODDS = 5  # Log odds of "no change" against "as in the logs" that clear a panel during a surge,
STEADY_ODDS_AT_END = 1  # and after it, when waiting would add little.
BESIDE_EDIT = 1 / 3  # Of the drop. While the replays may have moved this far, an edit may be only a part.
LASTING_PART = 0.6  # Of a drop beside an edit. If later logs show less, it was passing traffic.
LUCKY_SAMPLE = 2  # Errors by which an alarm in the logs can make such a drop look too large for traffic.
OVERDUE_HOLDS = 6  # After these, a change in the logs is judged on the replays that there are.
HOST_APART = 2.5  # Errors between one host's move and the others', since each host is tried in turn,
OTHER_HOSTS = 1 / 3  # and the most of its move that the others may share.

# Dismissal and notices
FEWEST_TO_DISMISS = 20  # Fresh replies. With fewer, a real drop could look harmless by luck.
ENOUGH_TO_DISMISS = 200  # From here the estimate itself is trusted to be under the minimum effect.
NOTICEABLE = 4  # Errors. Every metric is looked at, so a notice needs more than chance gives any one.
IMPROVEMENT = 0.1  # A rate that is this much better excuses a move of length, and becomes the baseline.

# Incidents
GROWTH = 1.5  # On-call hears again when a drop has grown by this factor,
WORSE_HOLDS = 6  # and at most this often, since a figure can creep up.
# Log odds of "back" against "still as stated". The window starts afresh whenever it looks bad, so a
# lasting drop gets thousands of tries a year at this.
RECOVERY_ODDS = 9
FRESH_KEPT = 200  # Older fresh replies fade, or a long incident would drown any further change.

# Replays that fail
MOST_ERRORS = 0.3  # In a round with more failures, the replies that did arrive are no fair sample.
LOSS_WINDOW = 20  # Replays over which a watch is found to lose too many,
CLEARED_AFTER = 12  # and the replies in a row that undo it. Both are slow, so that its state does not flap.
SET_ASIDE_AFTER = 3  # Failures in a row of one probe, while the deployment answered others.
RETRY_HOLDS = 6  # Between two tries of a watch's probes that were set aside, since each may be billed.
REPEATED_REJECTIONS = 5  # Of requests that had just been rejected. A stray HTTP 400 does not repeat.

# The live lane
VALUES_PER_FALSE_ALARM = 1e7  # An alarm here only asks a question; it takes more evidence to page.
HARD_RISE = 0.2  # A rise in hard failures that pages with no replays, since traffic seldom gives it,
HARD_ERRORS = 3  # if a later sample has it this many errors clear of none.
STANDS_ALONE = 50  # Later values that replace the sample which raised the alarm, and so overstates,
MOVED_ON = 4  # or the errors by which fewer must differ from it.
REPLIES_TO_SHOW_AN_EDIT = 200  # After the checks are edited, a check first seen within these is a new one.
REVISION_WINDOW = 60  # The latest records, or the whole of a larger sample, say which revisions are in use.
# Each is a share of that window to enter, then to stay. The gap keeps a wobble from rebuilding the panel.
IN_USE = 0.15, 0.05
COVERED = 0.8, 0.5
FOUNDING_RECORDS = 20  # A revision that comes before this many records was there all along.
STILL_ARRIVING, AMONG_LATEST = 3, 30  # So many of so many records show that a message was not replaced.
FEWEST_OF_REVISION = 5  # Scored replies, before a revision can account for a change.
REVISION_PART = 0.6  # Of that change. A revision that moved less did well at first.
REVISION_FIT = 0.65  # Of the change's likelihood ratio. With less, the change began without the revision.

# A team's own switch of model
SWITCH_REQUESTS = 20  # In a row: to the old model before it, to the new to complete it, or to roll it back.
SWITCH_GAPS = 3  # A run of requests without a model is no chance at this many times the longest so far.
SWITCHES_TAKEN_BACK = 3  # After these, the route is taken to use its models by turns.
MODELS_DIFFER = 2  # Times `min_answers_drop`: the answers, labels or shapes that must differ for a page.

# Status
FIRM = 1.25  # Times the delay that a deep baseline would give. A young one's longer delays are wild.
THIN_MARGIN = 0.8  # A thin watch must do with this share of its replays, so that its state does not flap.
LATELY_UNFUNDED = 1.25  # Days. Over one, since a budget that runs out does so every evening.
