"""The catalogues agree with each other and with the source."""

import re

import pytest

from advisor_core.messages import PLACEHOLDER
from orchestrator.language import entries
from scripts import missing_translations
from scripts.missing_translations import TRANSLATED

each_language = pytest.mark.parametrize("lang", TRANSLATED)
VERBATIM = re.compile(r"`[^`]+`|\b[A-Z]+_[A-Z_]+|\b[a-z]+_[a-z_]+|BUY|HOLD|SELL", re.ASCII)


@each_language
def test_every_catalogue_has_the_same_entries(lang):
    assert len(entries(lang)) > 1000
    assert entries(lang).keys() == entries("es").keys()


@each_language
def test_a_translation_keeps_its_placeholders_commands_settings_and_ratings(lang):
    for english, wording in entries(lang).items():
        names = [sorted(name for name, _ in PLACEHOLDER.findall(text)) for text in (wording, english)]
        assert names[0] == names[1], english
        assert all(name in wording for name in VERBATIM.findall(english)), english


def test_every_template_in_the_source_is_in_every_catalogue():
    assert "Missing: {gap}" in {text for _, text in missing_translations.templates()}
    assert missing_translations.missing() == []


def test_no_entry_has_outlived_its_english():
    assert missing_translations.unused() == []
