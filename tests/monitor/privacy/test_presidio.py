"""A team's own Presidio file."""

import pytest
import yaml

from monitor.errors import UserError
from monitor.privacy import models

BADGE = {
    "name": "badges",
    "supported_entity": "BADGE",
    "supported_language": "en",
    "patterns": [{"name": "badge", "regex": r"\bZX\d{3}\b", "score": 0.2}],
    "context": ["badge"],
}


@pytest.fixture
def redactor_of(redactor_with, tmp_path):
    def made(settings):
        (file := tmp_path / "presidio.yaml").write_text(
            settings if isinstance(settings, str) else yaml.dump(settings)
        )
        return redactor_with(presidio=str(file))

    return made


def test_a_teams_recognizer_runs_beside_ours_and_heeds_its_context_words(redactor_of):
    redactor = redactor_of({"default_score_threshold": 0.5, "recognizer_registry": {"recognizers": [BADGE]}})
    assert redactor.text("Part ZX417 is due in 14 days") == "Part ZX417 is due in 14 days"
    redacted = redactor.text("The badge ZX417 belongs to m.okafor@example.org")
    assert "ZX417" not in redacted
    assert "okafor" not in redacted


def test_a_teams_model_adds_what_it_finds(redactor, redactor_of):
    model = {
        "nlp_engine_name": "spacy",
        "models": [{"lang_code": "en", "model_name": str(models.ensure())}],
        "ner_model_configuration": {"model_to_presidio_entity_mapping": {"GPE": "LOCATION"}},
    }
    text = "We moved the office to Copenhagen."
    assert redactor.text(text) == text
    assert "Copenhagen" not in redactor_of({"nlp_configuration": model}).text(text)


def test_an_edit_of_the_file_is_a_new_version(redactor_of):
    assert (
        redactor_of({"default_score_threshold": 0.5}).version
        != redactor_of({"default_score_threshold": 0}).version
    )


@pytest.mark.parametrize(
    "broken", ["recognizer_registry: [", {"recognizer_registry": {"recognizers": [{"name": "Nobody"}]}}]
)
def test_a_broken_file_is_refused_and_not_passed_over(redactor_of, broken):
    with pytest.raises(UserError, match=r"presidio\.yaml"):
        redactor_of(broken).text("Hello")


def test_a_file_that_lists_no_recognizer_adds_none(redactor_of):
    text = "Edit settings.py by 2027-03-04, for part Q3417."
    assert redactor_of({"default_score_threshold": 0}).text(text) == text
