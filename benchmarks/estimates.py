"""How near the delay that `status` and `plan` quote for one watch is to that of the simulated policy."""

import math
from itertools import product
from statistics import median

from benchmarks.tables import header, row
from detectors.policy.settings import Settings
from detectors.policy.simulation.forecast import Drop, Forecast
from detectors.policy.simulation.route import SimulatedRoute
from detectors.policy.thresholds import RESERVE
from detectors.policy.time_to_page import HORIZON
from monitor.tools.plan import delays

WATCHES = 6
DROPS = (0.05, 0.1, 0.2, 0.3)


def ratios(daily: int, traffic: int, pass_rate: float) -> list[float]:
    """Quoted over simulated. A drop that neither finds within a week is left out."""
    settings = Settings(daily_cap=WATCHES * daily / (1 - RESERVE))
    route = {"traffic": traffic or 1000, "pass_rate": pass_rate, "logs_replies": bool(traffic)}
    routes = [SimulatedRoute(f"d{number}", **route) for number in range(WATCHES)]
    drops = list(map(Drop, DROPS))
    pairs = zip(
        delays(routes, [0], settings, drops), map(Forecast(routes, [0], settings).delay, drops), strict=True
    )
    return [min(ours, HORIZON) / min(real, HORIZON) for ours, real in pairs if min(ours, real) < math.inf]


if __name__ == "__main__":
    cases = product((30, 160, 800), (0, 2500, 100_000), (0.8, 0.95))
    found = [ratio for case in cases for ratio in ratios(*case)]
    header("cases", "median ratio", "within a factor of 2", "too hopeful", "too cautious")
    hopeful, cautious = sum(ratio < 0.5 for ratio in found), sum(ratio > 2 for ratio in found)
    row(len(found), f"{median(found):.2f}", len(found) - hopeful - cautious, hopeful, cautious)
