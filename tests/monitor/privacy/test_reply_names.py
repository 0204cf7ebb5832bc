import pytest

from detectors.checks.parsing import parse_reply
from detectors.conversation import Reply
from monitor.config.privacy import PrivacyConfig
from monitor.privacy.redactor import Redactor
from monitor.privacy.reply_names import harmless_names


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("## Account xkcdfan84@gmail.com\nIt is open.\n## Next steps\nWait.", "Next steps"),
        ('{"users": {"10.1.2.3": true}}', "users"),
        ('{"total": 1, "%s": {"xkcd_fan_84@gmail.com": 2}}' % ("long_key_" * 7), "total"),
    ],
)
def test_a_name_that_hides_personal_data_from_the_redactor_is_not_harmless(text, kept):
    names = {mark.text for mark in parse_reply(Reply(text)).marks}
    harmless = harmless_names(Redactor(PrivacyConfig(), b"k" * 32), names, Reply(text), "")
    assert any("xkcd" in name or "10.1" in name for name in names)
    assert not any("xkcd" in name or "10.1" in name for name in harmless)
    assert kept in harmless
