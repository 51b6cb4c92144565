"""Finding the securities in a message, without taking an ordinary word for a company, and mending its typos."""

import re
from functools import cache
from itertools import pairwise

from advisor_core.figure_check.folding import clean, fold
from advisor_core.market.lookup import Named, find_securities, named
from orchestrator.dialogue.features import heard, is_unheard_of
from orchestrator.dialogue.intents import intents, known_ideas
from orchestrator.dialogue.reading import (
    LONGEST,
    Reading,
    blanked,
    companies,
    general,
    light,
    listed_words,
    proper_names,
)
from orchestrator.language.phrases import patterns, says
from orchestrator.language.times import time_of
from orchestrator.language.words import Word, lexicon, stem, word_lists, words_of
from orchestrator.tools import glossary, measures

SHORTEST_TYPO = 5
MOST_PAIRS = 2
MOST_TYPED_SO = 3
"""What the examples have more often is a word, and no typo."""
_LATIN = re.compile(r"(?<![\w$^.=&-])[A-Za-zÀ-ÿ]+(?:['/-][A-Za-z]+)*(?![\w=&]|\.\w)")
_SPACED = re.compile(r"(?i)\b(jp|wal|pay|micro|face)[ -](morgan|mart|pal|soft|book)\b")
_A_CARD = re.compile(
    r"(?i)\b(my|our|an?|off the|on the) (visa|mastercard|amex|discover)\b"
    r"|\b(visa|mastercard|amex|discover) (card|balance\b(?! sheet))"
    r"|\b(visa|mastercard|amex|discover):? \$?\d[\d,.]*k? (at|@) [\d.]+ ?%"
)
_THE_US = re.compile(r"\bU\.?S\b\.?(?! ?\$| dollar)|(?<=\bthe )us\b(?! dollar)")
_OR = re.compile(r" (or|vs\.?|versus) ")
_CAPITALS = re.compile(r"\b[A-Z][A-Za-z]*(?:(?:-| | of | & )[A-Z][a-z]+)*(?:'s?)?")
_OPENERS = ("how", "compar", "buy", "sell")
_BEFORE_A_NAME = re.compile(r"(?i)\b(buy|sell|is|of|for|about|does|did) $")
_NUMBERS = (
    "three seven eight eleven twelve fifteen twenty thirty forty fifty sixty seventy hundred thousand million grand"
)
_MONTHS = "january february march april may june july august september october november december"


@cache
def _spelled() -> frozenset[str]:
    """The words that are ours, as they are spelled."""
    texts = [re.sub(r'"[^"]*"|\b[A-Z]{2,}\b', "", example) for each in intents().values() for example in each.examples]
    texts += [each.words for each in measures.measures().values()] + [
        each["words"] for each in glossary.entries().values()
    ]
    return frozenset(
        listed_words() | set(re.findall("[a-z]+", fold(" ".join([*texts, _MONTHS, _NUMBERS, "quarterly"]))))
    )


@cache
def _stems() -> frozenset[str]:
    return frozenset(map(stem, _spelled()))


def _is_ours(word: str) -> bool:
    return all(each.key in _stems() for each in words_of(word))


async def read(message: str) -> Reading:
    """The message, with its securities looked up."""
    text = _LATIN.sub(_as_listed, _SPACED.sub(r"\1\2", clean(message)[:LONGEST]))
    if measures.lexicon().find(words_of(text)):  # "us" is a filler, and "US revenue" is not the whole
        text = _THE_US.sub("USA", text)
    words, folded = [Word(found[0], *found.span()) for found in _LATIN.finditer(text)], fold(text)
    idioms = [Word("", *found.span()) for each in patterns("options").values() for found in each.finditer(folded)]
    spoken = [*proper_names().find(words_of(text)), *time_of(text).spans, *idioms]
    shouts = sum(word.key.isupper() or word.key.istitle() for word in words) == len(words) > 3

    def is_ordinary(at: int) -> bool:
        word, following = words[at], text[words[at].end : words[at].end + 2]
        if word.key.isupper() and not shouts:
            return word.key == "I" or word.within([*proper_names().find(words_of(text)), *figures_named(text), *idioms])
        if not (_is_ours(word.key) or word.within(spoken)):
            return False
        if word.key.islower() or shouts or word.key.lower() in _MONTHS.split() or word.key.startswith("I'"):
            return True
        if word.within(proper_names().find(words_of(text))):
            return not re.search(r"[A-Z]\w+ (of )?$", text[1 : word.start]) and not re.match(
                " [A-Z][a-z]", following + text[word.end + 2 :][:1]
            )
        opens = not re.search(r"\w[^.?!:]*$", text[: word.start])
        is_filler = any(not each.key for each in lexicon().find(words_of(word.key)))
        return opens and (is_filler or word.key not in word_lists()["names_too"])

    ordinary = [word for at, word in enumerate(words) if is_ordinary(at)]
    found = await _two_word_names(text, words, ordinary)
    rest = blanked(blanked(text, ordinary, ","), found, ",")
    for one, other in pairwise(words):  # "nvidia micron" is two names, and not one
        if other.start == one.end + 1 and {one.key.lower(), other.key.lower()} <= companies().keys():
            rest = blanked(rest, [Word("", one.end, other.start)], ",")
    found += await find_securities(rest, every_name=True)
    # "My Visa" is a card, and "my Visa shares" are a security.
    found = [
        each
        for each in found
        if not any(Word("", *card.span()).within([Word("", each.start, each.end)]) for card in _A_CARD.finditer(text))
        or "share" in folded
        or "stock" in folded
    ]
    return Reading.of(text, sorted([*found, *_not_found(text, words, found)]), _mended)


def _not_found(text: str, words: list[Word], found: list[Named]) -> list[Named]:
    """A name that is set beside a security is kept, so that it is reported, and the other is not answered alone."""
    known = [Word("", each.start, each.end) for each in found]
    lost = []
    for word in words:
        name = word.key.removesuffix("'s")
        links = [text[min(word.end, each.end) : max(word.start, each.start)].lower() for each in known]
        is_a_name = name.lower() in companies() or (not name.islower() and is_unheard_of(stem(name.lower())))
        is_set_against = any(map(_OR.fullmatch, links)) or (links and text.endswith(" than ", 0, word.start))
        is_a_rival = is_unheard_of(stem(name.lower())) and is_set_against
        is_listed = is_a_name and any(each == " and " or _OR.fullmatch(each) for each in links)
        if (is_a_rival or is_listed) and not word.within([*known, *figures_named(text)]):
            lost.append(Named(word.start, word.start + len(name), name.upper()))
    return lost


def unknown_name(reading: Reading) -> Word | None:
    """What is written or placed as a company's name is, in a message in which none was found."""
    text = reading.text
    ours = [*figures_named(text), *proper_names().find(reading.words), *reading.when.spans]
    strange = [
        each
        for each in reading.ideas()
        if not each.within(figures_named(text))
        and (is_unheard_of(each.key) or (each.key not in known_ideas() and each.start and text[each.start].isupper()))
    ]
    for found in () if says(text, "pronoun") or text.istitle() or text.isupper() else _CAPITALS.finditer(text):
        name, parts = (
            Word("", *found.span()),
            [each for each in reading.words if each.within([Word("", *found.span())])],
        )
        if not re.search(r"\w[^.?!]*$", text[: name.start]):  # any word has a capital when it opens a sentence
            parts = parts[1:] if parts[0].key in _OPENERS or _is_idle(parts[0]) else parts
        own = [each for each in parts if not each.within(ours) and each.key not in ("of", "i", "im")]
        is_known = any(text[each.start : each.end].lower().removesuffix("'s") in companies() for each in parts)
        if is_known or (own and len(parts) > 1):
            return Word("", parts[0].start, name.end)
    if len(strange) != 1 or says(text, "pronoun") or not re.search(r"\w[^.?!]*$", text[: (word := strange[0]).start]):
        return None
    is_written_so = re.search(r"^[A-Z]|'s$", text[word.start : word.end])
    is_placed_so = _BEFORE_A_NAME.search(text[: word.start]) and not re.search(r"\w", text[word.end :])
    return word if is_written_so or is_placed_so else None


def _is_idle(word: Word) -> bool:
    return any(each.key in ("", *light(), *general()) for each in lexicon().find([word]))


def figures_named(text: str) -> list[Word]:
    """Where the text names a figure or a term."""
    return [*measures.lexicon().find(words_of(text)), *glossary.lexicon().find(words_of(text))]


async def _two_word_names(text: str, words: list[Word], ordinary: list[Word]) -> list[Named]:
    """Names in lower case that hold a word of ours, such as "home depot" and "bank of america"."""
    pairs = []
    for at, word in enumerate(words[1:], 1):
        first = words[at - 2] if words[at - 1].key == "of" and at > 1 else words[at - 1]
        is_mixed = (word in ordinary) != (first in ordinary) or (first is not words[at - 1] and first.key == "bank")
        is_filler = any(not each.key for part in (first, word) for each in lexicon().find(words_of(part.key)))
        if is_mixed and not is_filler and text[first.start : word.end].islower():
            pairs.append(Word("", first.start, word.end))
    found: list[Named] = []
    for pair in pairs[:MOST_PAIRS]:
        name = tuple(text[pair.start : pair.end].removesuffix("'s").split())
        if (
            not pair.within([Word("", each.start, each.end) for each in found])
            and (match := await named(name))
            and match.kind == "stock"
        ):
            found.append(Named(pair.start, pair.end, match.symbol))
    return found


def _as_listed(found: re.Match[str]) -> str:
    """A well-known company's name, however it was typed."""
    word, mark, ending = found[0].lower().partition("'")
    is_strange = len(word) >= SHORTEST_TYPO - 1 and not found[0].isupper() and is_unheard_of(stem(word))
    near = [
        name
        for typed, name in companies().items()
        if word == typed or (is_strange and word[0] == typed[0] and _is_a_slip(word, typed, SHORTEST_TYPO))
    ]
    return near[0] + mark + ending if len(near) == 1 else found[0]


def _mended(text: str) -> str:
    def mend(found: re.Match[str]) -> str:
        word = found[0].lower()
        if len(word) < SHORTEST_TYPO or word in _spelled() or found[0].istitle():
            return found[0]
        if (_is_ours(word) or heard()[stem(word)] > MOST_TYPED_SO) and not word.endswith(
            ("ent", "ant")
        ):  # "divident" has the stem of "divide"
            return found[0]
        near = [
            each for each in _spelled() if each[0] == word[0] and len(each) >= SHORTEST_TYPO and _is_a_slip(word, each)
        ]
        return min(near) if near else found[0]

    return re.sub(r"(?<![\w=])[A-Za-z]+(?![\w=])", mend, text)


def _is_a_slip(typed: str, word: str, longest_short: int = SHORTEST_TYPO + 1) -> bool:
    """One letter too many, too few, wrong or swapped. A wrong letter in a short word more often makes another word."""
    at = next(
        (at for at, (one, other) in enumerate(zip(typed, word, strict=False)) if one != other),
        min(len(typed), len(word)),
    )
    typed, word, is_long = typed[at:], word[at:], len(word) > longest_short
    return (
        word[1:] == typed
        or typed[1:] == word
        or typed[1::-1] + typed[2:] == word
        or (is_long and typed[1:] == word[1:])
    )
