"""Sequential tests for change.

One reply. If nothing changed, the replies to a probe are exchangeable, however hard the probe is. Take any
positive score that treats them all alike. The newest reply's score over the mean score then has expectation
1: it is an e-value. Each score is a bet on one kind of change (bets.py, ranks.py, likeness.py).

Many replies. E-values multiply, across probes and routes. Each bet keeps a CUSUM of their logarithms, which
names a likely onset, and each onset is judged by a mixture of the bets (cusum.py). Read backwards from any
look, that mixture is a martingale. So if the alarm comes when its sum since the onset reaches c, the chance
of a false one within n replays is at most n/c. The daemon sizes its rounds by the evidence, so it must count
a look after every replay, and alarms a little later than `PairedDetector`.

Logs whose requests do not repeat get the same bound from live.py, if the traffic itself is exchangeable.

Users' pickles of a `PairedDetector` name its parts by module and class, so those names must stay.
"""
