"""When a sentence says that a figure was true: dates, years, "a year earlier", "over three months"."""

import re
from dataclasses import dataclass
from datetime import date

from advisor_core.figure_check.folding import Mark, any_of, blank, by_phrase, ends_with
from advisor_core.languages import language

_MONTH_NAMES = (
    "january jan enero ene, february feb febrero, march mar marzo, april apr abril abr, may mayo, june jun junio,"
    " july jul julio, august aug agosto, september sept sep septiembre, october oct octubre, november nov noviembre,"
    " december dec diciembre dic"
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES.split(","), 1) for name in names.split()}
_MONTH = rf"(?<![a-z])(?P<month>{'|'.join(_MONTHS)})(?![a-z])\.?"
_NOT_AN_AMOUNT = (
    r"(?![.,]?\d| ?(?:[%x×万億亿兆만억조円元원엔倍배€]|ドル|달러|美元|日元"
    r"|(?:[bmtk]|bn|[mb]illi?on\w*|trillion|usd|eur|gbp|jpy|krw|dollars|dolares|euros|yen|shares|points|percent)\b))"
)
_YEAR = rf"(?P<year>(?:19|20)\d\d){_NOT_AN_AMOUNT}"
_DAY = rf"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?{_NOT_AN_AMOUNT}"
_START = r"(?<![\d$€£¥₩])(?<!\d[.,])(?<!usd )"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"{_START}(?P<year>(?:19|20)\d\d)(?P<cut>[-/.])(?P<month>[01]?\d)(?P=cut)(?P<day>[0-3]?\d)(?!\d)",
        rf"{_START}(?P<first>[0-3]?\d)/(?P<second>[0-3]?\d)/{_YEAR}",
        rf"{_START}(?P<year>(?:19|20)\d\d)-(?P<month>0\d|1[0-2])(?!\d)",
        rf"{_START}(?:(?P<year>\d{{4}}) ?[年년] ?)?(?P<month>[01]?\d) ?[月월](?: ?(?P<day>[0-3]?\d) ?[日일号])?",
        rf"{_START}{_DAY} (?:de |of )?{_MONTH}(?:,? (?:del? )?{_YEAR})?",
        rf"{_MONTH} {_DAY}(?:,? {_YEAR})?",
        rf"{_MONTH},? (?:del? |of )?{_YEAR}",
        r"(?<![a-z])fy ?'?(?P<year>(?:20)?\d\d)(?!\d)",
        rf"{_START}{_YEAR}(?: ?(?:会計|会计|회계)?(?:年度|财年|財年|연도|年|년))?",
    )
]
_PHRASES = {
    ("back", 1): """a year earlier, a year ago, a year before, the year before, prior year, prior-year, year-ago,
        previous year, previous fiscal year, prior fiscal year, year-earlier, one year earlier, ano anterior,
        ejercicio anterior, un ano antes, hace un ano, 전년, 전기, 前年, 前期, 前年度,
        上年, 上一年, 上一财年, 上财年""",
    ("last", 12): "last year, last fiscal year, ano pasado, ultimo ejercicio, 작년, 지난해, 昨年, 去年",
    ("now", 0): """now, currently, current, latest, most recent, ahora, actual, actualmente, 현재, 최근,
        現在, 直近, 最新, 目前, 当前""",
    ("trailing", 12): "ttm, ltm, trailing twelve-month, trailing twelve months, trailing 12-month, trailing 12 months",
    ("versus", 12): """year over year, year-over-year, year on year, year-on-year, yoy, interanual,
        전년 대비, 전년대비, 전년보다, 전년 동기 대비, 前年比, 前期比, 前年同期比, 同比""",
    ("span", 12): """past year, in a year, over the year, over the last year, in the last year, full year,
        ultimo ano, 52주""",
    (
        "back",
        0.25,
    ): "previous quarter, prior quarter, the quarter before, trimestre anterior, 전분기, 前四半期, 上一季度",
    ("span", 3): """last quarter, this quarter, past quarter, quarterly, first quarter, second quarter, third quarter,
        fourth quarter, latest quarter, most recent quarter, the quarter, same quarter, that quarter,
        q1, q2, q3, q4, trimestre, mismo trimestre, trimestral,
        분기, 四半期, 季度""",
    ("span", 1): "last month, this month, past month, ultimo mes, mes pasado, 지난달, 先月, 今月, 上个月, 本月",
    ("span", 0.23): "last week, this week, past week, semana pasada, esta semana, 지난주, 先週, 今週, 上周, 本周",
    ("span", -1): """ytd, year to date, year-to-date, so far this year, en lo que va de ano,
        연초 이후, 年初来, 年初至今""",
    ("today", 0.033): "today, yesterday, hoy, ayer, 오늘, 어제, 今日, 本日, 昨日, 今天, 昨天",
    ("ahead", 12): "next year, proximo ano, 내년, 来年, 来期, 明年",
}
"""By kind and length: years for `back`, else months. The year to date has no fixed length."""
_RELATIVE = by_phrase(_PHRASES)
_RELATIVE_PHRASE = re.compile(any_of(_RELATIVE) + r"(?!\d| ratio| assets| liabilities)")
_LAST = re.compile("(?:last|this|latest|most recent) quarter")
_BASELINE_BEFORE = re.compile(
    any_of("from, since, over, on, than, versus, vs, vs., against, with, to, desde, frente a, frente al, respecto a,"
           " respecto al, sobre, que, 较, 比, 自") + r" ?(?:the |el |fiscal |en )*$"
)  # fmt: skip
_UNTIL = re.compile("(?:quarter|year|months) to $")
_BASELINE_AFTER = re.compile(r" ?(?:比|から|より|以来|と比|に比|相比|대비|보다|이후|부터)")


@dataclass(frozen=True)
class Period(Mark):
    """A time that a sentence names."""

    kind: str
    """date, back (`length` years ago), span (over `length` months), or a kind from the table of phrases."""
    length: float = 0
    year: int | None = None
    month: int | None = None
    day: int | None = None
    baseline: bool = False
    """What a figure is compared with, as in "up from 2024", and so perhaps not its own time."""

    is_latest: bool = False
    """As "last quarter" is, and "the quarter" need not be."""

    def covers(self, day: date) -> bool:
        """Whether a day lies in this date, month or year."""
        return self.year in (None, day.year) and self.month in (None, day.month) and self.day in (None, day.day)


def find_dates(folded: str, lang: str) -> list[Period]:
    """The dates, months and years in folded text."""
    dates: list[Period] = []
    if not re.search(r"\d", folded):
        return dates
    for pattern in _DATES:
        if found := [_date(match, lang) for match in pattern.finditer(folded)]:
            dates += found
            folded = blank(folded, found)
    return dates


def _date(found: re.Match[str], lang: str) -> Period:
    parts = {name: _MONTHS.get(text) or int(text) for name, text in found.groupdict().items() if text and name != "cut"}
    if "first" in parts:
        day_first = parts["first"] > 12 or (language(lang).day_first and parts["second"] <= 12)
        parts["day"], parts["month"] = [parts["first"], parts["second"]][:: 1 if day_first else -1]
    year = parts.get("year")
    year = year + 2000 if year is not None and year < 100 else year
    return Period(*found.span(), "date", 0, year, parts.get("month"), parts.get("day"), _is_baseline(found))


def find_relative_periods(folded: str) -> list[Period]:
    """The times that are given in words."""
    return [
        Period(*found.span(), *_RELATIVE[found[0]], baseline=_is_baseline(found), is_latest=bool(_LAST.match(found[0])))
        for found in _RELATIVE_PHRASE.finditer(folded)
    ]


def _is_baseline(found: re.Match[str]) -> bool:
    before = ends_with(_BASELINE_BEFORE, found.string, found.start())
    on_a_day = before and before[0].startswith("on") and found.groupdict().get("month")
    ends_a_period = ends_with(_UNTIL, found.string, found.start())
    return bool((before and not on_a_day and not ends_a_period) or _BASELINE_AFTER.match(found.string, found.end()))
