"""A language is data files only."""

import json

FRENCH = """
name = "Français"
day_first = true
units = { years = " ans| an" }
"""
CATALOGUE = """
msgid "Executive Summary and Advice"
msgstr "Synthèse et conseil"

msgid "Year to {day}"
msgstr "Exercice clos le {day}"
"""


def test_two_data_files_give_a_report_in_another_language(product_copy):
    product_copy.add_file("advisor_core/languages/fr.toml", FRENCH)
    product_copy.add_file("orchestrator/language/fr.po", CATALOGUE)
    assert json.loads(product_copy.advisor("advise", "--demo", "--lang", "fr", "--json"))["lang"] == "fr"
    shown = product_copy.advisor("reports", "show", "NIMB.DEMO")
    assert all(words in shown for words in ("Synthèse et conseil", "Exercice clos le 2026-06-30", "84,20 USD"))
