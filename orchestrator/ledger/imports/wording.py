"""What a broker's words say: the action, its direction, and a trade that is written as a sentence."""

import re
from decimal import Decimal
from functools import lru_cache

from orchestrator.ledger.imports import numbers, vocabulary
from orchestrator.ledger.imports.options import Role
from orchestrator.ledger.imports.tables import Table

VAGUE = ("transfer", "corporate")
"""Actions that a more exact word, in the same cell or another, overrides."""
KEY_WORDS = 4
_FIGURE = r"\.?\d(?:[\d.,']|(?<=\d) (?=\d{3}\b))*"
_SENTENCE = re.compile(
    rf"(?P<verb>\D{{1,60}}?) (?P<quantity>{_FIGURE})(?:/{_FIGURE})?"
    r"(?: (?:shares? |units? |x )?(?:of )?(?P<name>[^@]*?))??"
    rf"(?: ?(?:@|\bat\b|\bzu je\b) ?(?P<price>[$€£]?{_FIGURE}(?: ?(?-i:[A-Z]{{3}})\b)?).*)?",
    re.IGNORECASE,
)
_CODE = re.compile(r"[\w-]{1,8}|[A-Za-z]{1,8} \d{1,3}")
_SYMBOL = re.compile(r"[A-Z][A-Z\d]{0,4}")
_SYMBOL_FIRST = re.compile(r"^(\w+) \+?([A-Z]{1,5}) ([\d.,]+) ?@")
_LABELLED = re.compile(r"(?P<ticker>[A-Z][A-Z.]{0,6}) - [^:]{1,120}: (?P<rest>.*?)(?: \(|, |$)")
_MOVES_SHARES = ("buy", "sell", "short", "reinvest", "split", "merger", "spinoff", "transfer")
_IN_LIEU = re.compile(r"\bin[ -]lieu\b(.*\bfr(?:ac|x))?", re.IGNORECASE)
_FOR_A_DIVIDEND = re.compile(r"lieu\W+(?:of\W+)?(?:div|int)|substitute", re.IGNORECASE)
_RATIO = re.compile(r"(?<![\d/:.])(\d{1,4}(?:\.\d+)?)[ -]?(?:for|:|für|pour)[ -]?(\d{1,4})(?![\d/:])", re.IGNORECASE)


@lru_cache(maxsize=4096)
def actions_in(text: str) -> list[str]:
    """Each action that a text names, in order."""
    code = vocabulary.phrases("action_codes").whole(text)
    return [code] if code else vocabulary.phrases("action").all(vocabulary.spaced(text))


def action_in(text: str) -> str:
    """The action that a cell names: the earliest, so that "YOU BOUGHT ... DIVIDEND ETF" is a purchase."""
    return next(iter(actions_in(text)), "")


def in_lieu(action: str, text: str) -> str:
    """The action of a row of cash, which may stand in for a dividend, or for a fraction of a share."""
    if not (found := _IN_LIEU.search(text)) or action in ("buy", "sell", "fee"):
        return action
    if _FOR_A_DIVIDEND.search(text):
        return "dividend" if action == "fraction" else action
    return "fraction" if found[1] or action not in ("dividend", "interest") else action


def acts(table: Table) -> bool:
    """Whether a column says what was done, in words that we know."""
    return any(action_in(value) for index in table.roles.get(Role.ACTION, ()) for value in table.sample(index))


@lru_cache(maxsize=4096)
def way_of(text: str) -> int:
    """1 if the words say that something came in, -1 if that it went out, and otherwise 0."""
    found = vocabulary.phrases("way").all(vocabulary.spaced(text))
    return -1 if "out" in found else 1 if found else 0


def key_of(text: str) -> str:
    """Under which one answer covers all the rows like it. The digits of a code, as in "B1", tell rows apart."""
    return text if _CODE.fullmatch(text) else gist_of(text) or "blank"


def gist_of(text: str) -> str:
    """A row's action without its figures and its tail."""
    return " ".join([word for word in text.replace("=", " ").split() if not any(map(str.isdigit, word))][:KEY_WORDS])


def ratio_in(text: str) -> Decimal | None:
    """New shares for each old one, from words such as "10-for-1"."""
    found = _RATIO.search(text)
    return Decimal(found[1]) / Decimal(found[2]) if found and Decimal(found[1]) and int(found[2]) else None


def lift_trades(table: Table) -> None:
    """Give columns of their own to the figures of trades that are written as "Buy 6 ACME @ 49.78 EUR"."""
    if table.has(Role.QUANTITY) or not table.has(Role.DATE):
        return
    texts = [i for role in (Role.DESCRIPTION, Role.NOTE, Role.ACTION) for i in table.roles.get(role, ())]
    if texts and not table.has(Role.TICKER, Role.ISIN):
        _lift_tickers(table, texts[0])
    has_security = table.has(Role.TICKER, Role.ISIN)
    for index in texts + list(table.unused()):
        if any(_trade_in(value, has_security) for value in table.sample(index)):
            break
    else:
        if has_security and not table.has(Role.ACTION) and table.has(Role.DESCRIPTION):  # only dividends, perhaps
            table.set_role(Role.ACTION, table.roles[Role.DESCRIPTION][0])
        return
    found = [_trade_in(row.cell(index), has_security) or ("", "", "") for row in table.rows]
    table.drop(index)
    table.in_sentences = True
    verbs = [row.cell(index).partition(" ")[0] * bool(parts[0]) for row, parts in zip(table.rows, found, strict=True)]
    if any(map(vocabulary.phrases("action_codes").whole, verbs)):  # a code is an action only in a cell of its own
        index = table.append("Action", (verb or row.cell(index) for row, verb in zip(table.rows, verbs, strict=True)))
    table.roles.setdefault(Role.ACTION, []).append(index)
    are_symbols = all(_SYMBOL.fullmatch(name) for *_, name in found if name)
    named_in = Role.TICKER if are_symbols else Role.DESCRIPTION
    for place, (role, name) in enumerate(
        {Role.QUANTITY: "Quantity", Role.PRICE: "Price", named_in: "Security"}.items()
    ):
        if not table.has(role) and not (role is named_in and has_security):
            table.roles[role] = [table.append(name, (parts[place] for parts in found))]


def _lift_tickers(table: Table, index: int) -> None:
    """The same for the security in "ACME - Acme Inc.: Bought 6 shares (executed at 2025-03-14)"."""
    if not any(map(_LABELLED.match, table.sample(index))):
        return
    found = [_LABELLED.match(row.cell(index)) for row in table.rows]
    table.roles[Role.TICKER] = [table.append("Ticker", (parts["ticker"] if parts else "" for parts in found))]
    for row, parts in zip(table.rows, found, strict=True):
        row.cells[index] = parts["rest"] if parts else row.cells[index]


def _trade_in(text: str, has_security: bool) -> tuple[str, str, str] | None:
    """The quantity, the price and the security's name."""
    if not (found := _SENTENCE.fullmatch(_SYMBOL_FIRST.sub(r"\1 \3 \2 @", text))):
        return None
    action, (quantity, price, name) = action_in(found["verb"]), (found[k] or "" for k in ("quantity", "price", "name"))
    is_plain_deal = (
        action in ("buy", "sell")
        and (name or has_security)
        and found["verb"].lower() in ("bought", "sold", "buy", "sell")
    )
    if not (is_plain_deal or (price and (action in _MOVES_SHARES or (has_security and not action)))):
        return None
    return (quantity, price.rstrip(".,"), name) if numbers.parse(quantity) else None
