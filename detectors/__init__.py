"""Pure logic, with no I/O and no clock: checks on replies, and tests for change."""

from typing import TYPE_CHECKING, Any

from detectors.findings import Change

if TYPE_CHECKING:
    from detectors.change.paired import PairedDetector

__all__ = ["Change", "PairedDetector"]


def __getattr__(name: str) -> Any:
    """Load NumPy only for those who want the detector, so that light commands start quickly."""
    if name != "PairedDetector":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from detectors.change.paired import PairedDetector

    return PairedDetector
