from docs.render_config import PAGE, meanings, page, section_in
from monitor.config import Config


def test_the_reference_is_up_to_date():
    assert PAGE.read_text("utf-8") == page(), "run `python docs/render_config.py`"


def test_every_key_has_a_description():
    sections = [Config]
    for section in sections:
        assert meanings(section).keys() == section.model_fields.keys(), section
        sections += filter(None, (section_in(field.annotation) for field in section.model_fields.values()))
