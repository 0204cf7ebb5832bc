from detectors.change.intervals import FEWEST_PROBES as FEWEST_PROBES
