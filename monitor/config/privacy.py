"""What is redacted, kept and shown."""

from datetime import timedelta

from monitor.config.base import Duration, Names, Section


class Privacy(Section):
    share_examples: Names = ()
    retention: Duration = timedelta(days=90)
