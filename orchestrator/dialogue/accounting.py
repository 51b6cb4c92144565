"""What a question asks that a tool would leave out, so that its answer would be another question's."""

from advisor_core.figure_check.folding import fold
from orchestrator.dialogue.calls import period_of
from orchestrator.dialogue.intents import TERM, Intent, topics
from orchestrator.dialogue.measuring import alters
from orchestrator.dialogue.reading import Reading, light
from orchestrator.language.phrases import patterns, says
from orchestrator.language.words import Word
from orchestrator.tools.research.topics import topics_in

_OF_A_TIME = {"topic", "year", "start_date", "period"}
_ANY_WORDS = {"query", "term", "question", "saved_by"}


def left_out(intent: Intent, reading: Reading) -> list[str]:
    """As it was typed. Numbers are accounted for with their roles, and the words about a figure by `figure_asked`."""
    question, fields = reading.question, intent.fields.keys()
    text, when, found = question.text, question.when, list[Word]()
    if intent.name == "get_segments":
        found += [each for each in question.ideas() if alters(each, text)]
    if intent.name == "research_loop" and not topics_in(text):  # it would compare them on its usual topics
        found += [each for each in question.ideas() if each.key in ("place", "offering", "filed")]
    if intent.name == "explain_term":  # neither "a backdoor Roth" nor "a Roth in a divorce" asks what a Roth is
        ideas, is_of_meaning = intent.ideas(question), says(text, "a_term") or says(text, "compare")
        beside = [Word("", each.start - 2, each.end + 2) for each in ideas if each.key == TERM]
        own = [each for each in ideas if each.key not in intent.vocabulary | light() and each.key.isascii()]
        found += [each for each in own if each.key in topics() and not is_of_meaning]
        found = found or [each for each in own if each.within(beside) and len(ideas) < 4]
    if fields & _OF_A_TIME and not fields & _ANY_WORDS:  # these go by whole years, or back from today
        parts = [Word("", *each.span()) for each in patterns("intents")["part_of_a_year"].finditer(fold(text))]
        found += [each for each in parts if not each.within(span for span in when.spans if span.key == "this_year")]
    is_of_the_market = bool(fields & {"ticker", "tickers"}) or intent.name == "get_market_overview"
    if is_of_the_market and not fields & (_OF_A_TIME - {"period"} | _ANY_WORDS) and not says(text, "first_person"):
        found += [each for each in when.spans if each.key == "year" and not period_of(intent, when)]
    paid = patterns("intents")["paid_down"].findall(fold(reading.text)) if "principal" in fields else []
    return [*(text[each.start : each.end] for each in found), *paid]
