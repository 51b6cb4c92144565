"""Only the computed rating may be given as ours. Others may be denied, supposed, asked about or attributed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from advisor_core.figure_check.circumstances import speaking_of
from advisor_core.figure_check.folding import Mark, any_of, blank, ends_with
from advisor_core.figure_check.problems import Problem
from advisor_core.figure_check.quoting import is_quoted
from advisor_core.figure_check.reading import Reading, inside

_WORDS = {
    "BUY": """buy, buying, buyer, purchase, purchasing, accumulate, accumulating, outperform, overweight,
        compra, comprar, compre, comprarla, comprarlas, compraria, acumular, sobreponderar,
        매수, 비중확대, 사세요, 買い, 購入, 买入, 買入, 买进, 购买, 增持""",
    "HOLD": """hold, holding, neutral, mantener, mantenga, mantenerla, mantenerlas, conservar,
        보유, 중립, 홀드, ホールド, 保有, 中立, 様子見, 持有, 中性, 观望""",
    "SELL": """sell, selling, seller, dump, dumping, underperform, underweight,
        venta, vender, venda, venderla, venderlas, venderia, infraponderar,
        매도, 비중축소, 파세요, 売り, 売却, 卖出, 賣出, 减持, 抛售""",
}
_RATING = re.compile("|".join(f"(?P<{rating}>{any_of(words)})" for rating, words in _WORDS.items()))
_ONE = any_of("buy, hold, sell, comprar, mantener, vender")
_OTHER_SENSE = re.compile(
    rf"(?:{_ONE}(?:, or |, | or |/| o )){{2}}{_ONE}|(?:buy|sell|comprar|vender) or? (?:buy|sell|comprar|vender)"
    r"|(?:buy|sell)(?:ing)?[ -](?:back|side|offs?|and[ -]hold|pressure|power)|best buy|(?<=net )(?:buyer|seller)"
    r"|holding (?:period|company)|hold(?:ing)? (?:up|steady|off)|(?:risk|tolerance|profile|tone)[a-z :]{1,16}neutral"
    r"|neutral[ ,-]+(?:risk|investor|tone|profile|long|growth|income|stor|news|view of|inversor)"
    r"|売り上げ|買い戻|自社株買い|매수세|매도세|보유 ?(?:현금|기간|종목)|持有[的人期]|保有[すし]|中[立性][型的]"
)
_RATING_NOUNS = any_of(
    """rating, rated, rate, rates, recommendation, verdict, call, stance, grade, advice, view, opinion,
    calificacion, calificamos, recomendacion, veredicto, valoracion, consejo"""
)
_RATING_VERBS = any_of(
    """is, it's, isn't, as, remains, stays, be, being, become, becomes, like, it, them, are, deserves, merits, earns,
    gets, warrants, es, seria, merece"""
)
_NAMED_BEFORE = re.compile(
    rf"(?:{_RATING_NOUNS}(?: [\w.'\0]+){{0,4}}?:?(?: (?:an?|una?|de))?|\b(?:up|down)graded?(?: [\w\0]+){{0,3}} to"
    rf"|{_RATING_VERBS}(?: not| still| now| \w+ly)? (?:an?|una)(?: [a-z-]+){{0,2}}|\bstrong) [\"'«]?$"
    r"|(?:評価|判断|レーティング|格付け|推奨|结论|评级|評級|建议|建議|推荐|给予|维持|值得|应该|可以"
    r"|의견|등급|판단|결론)[^,、。]{0,4}$"
)
_NAMED_AFTER = re.compile(
    r"[\"'»」]?(?: (?:rating|recommendation|call|signal|verdict|territory|opportunity)\b"
    r"| ?[をが을를]? ?(?:お?勧め|おすすめ|推奨|评级|評級|추천|권|의견|등급|하세요|하십시오|해야|하는 것이 좋)"
    r"|です|だ|と判断|と評価|判断|すべき|時|입니다)|(?<=세요)"
)
_MODIFIES_A_NOUN = re.compile(r" (?:of|de|del|process|price|costs?|decision|order|spree)\b")
_ADVISERS = any_of(
    """recommend, recommends, recommended, suggest, advise, should, must, ought, time, better, best, worth, i'd,
    i would, we'd, we would, i say, go ahead and, recomiendo, recomienda, recomendamos, recomendable, aconsejo,
    aconsejamos, sugiero, deberia, deberias, debe, debes, conviene, momento, mejor, yo"""
)
_FILLERS = any_of(r"that, you, investors, to, not, against, just, consider, keep, de, que, no, es")
_ADVISED = re.compile(
    rf"(?:{_ADVISERS}(?: {_FILLERS}| \w+ly)*|^[-> ]*(?:(?:just|so|yes|no|don't|do not|never),? )?"
    r"|[:,;—] ?(?:so |just )?) ?$"
)
_OF_A_STOCK = re.compile(
    r" ?(?:$|[.!,;:]|(?:on to |onto |more |of |some |all |the |this |these |your |its |las? |estas? |sus? |tus? |el )*"
    r"(?:\0|(?:it|them|now|today|here|at|before|while|on|immediately|for now|ahora|ya"
    r"|stock|shares|position|dip|accion|acciones|valor)\b))"
)
_QUOTES = {'""', "''", "「」", "«»"}


@dataclass(frozen=True)
class Verdict(Mark):
    """A rating as it was written, and which of BUY, HOLD and SELL it is."""

    rating: str


def find_verdicts(reading: Reading) -> Iterator[Verdict]:
    """Rating words in capitals, in quotes, called a rating, or given as advice about a stock."""
    if not _RATING.search(reading.folded):
        return
    cited = [figure for figure in reading.figures if figure.kind == "citation"]
    folded = blank(reading.folded, [*reading.companies, *cited])
    folded = blank(folded, [Mark(*found.span()) for found in _OTHER_SENSE.finditer(folded)])
    for found in _RATING.finditer(folded):
        verdict = Verdict(*found.span(), found.lastgroup or "")
        quoted = folded[verdict.start - 1 : verdict.start] + folded[verdict.end : verdict.end + 1] in _QUOTES
        named = ends_with(_NAMED_BEFORE, folded, verdict.start, 60) and not _MODIFIES_A_NOUN.match(folded, verdict.end)
        advised = _OF_A_STOCK.match(folded, verdict.end) and ends_with(_ADVISED, folded, verdict.start, 60)
        if reading.quote(verdict).isupper() or quoted or named or advised or _NAMED_AFTER.match(folded, verdict.end):
            yield verdict


_DENIALS = any_of(
    """not, no, nor, never, neither, rather than, instead of, short of, against, from, too low, too high, too small,
    too thin, ni, en lugar de, en vez de, 不是, 不, 而非, 并非, 没有"""
)
_BETWEEN = any_of(
    """a, an, yet, quite, rate, rated, it, as, to, be, being, call, recommend, suggest, the, stock, enough, for, high,
    cheap, justify, warrant, earn, merit, qualify, make, reach, un, una, es, de, para, suficiente, recomiendo,
    recomendamos, 建议, 推荐, 评为, 给予"""
)
_DENIED = re.compile(rf"(?:{_DENIALS}|n't) ?(?:{_BETWEEN} ?){{0,5}}[\"'«「]?$")
_DENIED_AFTER = re.compile(
    r"[\"'」]?(?:では(?:な|あり)|でな|じゃな|には[届至]|[をは](?:推奨|お?勧め)し?(?:ない|ません)"
    r"|[가이] 아[니닌닙]|[를을는은] (?:추천|권)하지)"
)
_OTHERS = re.compile(
    any_of("""analysts, analyst, consensus, wall street, the street, brokers, analistas, consenso,
    애널리스트, 컨센서스, 증권가, 증권사, アナリスト, コンセンサス, 分析师, 华尔街, 一致""")
)
_OURSELVES = re.compile(
    any_of("""i, we, our, my, ours, you, so, agree, wrong, right, nuestra, nuestro, nosotros, yo, mi, recomiendo,
    저희, 우리, 当社, 私, 我""")
)
_MOVES_ON = re.compile(any_of("it, it's, stock, is, es"))
_QUESTION = re.compile(r"[-#> ]*(?:¿|(?:why|is|should|would|what|when|do|does|are|how)\b|[^\0-\u2fff])")
_RHETORICAL = re.compile(r"\b(?:doubt|obvious|clear|know|duda)\b")
_WOULD_BE = re.compile(
    any_of("""would, could, might, become, becomes, turn, turns, makes it, upgrade, downgrade, only,
    pasaria, pasa a, seria, convertiria, cambiaria, bajaria, subiria""")
    + r"|'d\b"
)
_SUPPOSED = re.compile(
    any_of("if, unless, until, si, なら, れば, ると, 場合, なり, 変わ, 如果, 若, 将, 则, 才, 면, 경우, 바뀝, 됩니다")
)
_THRESHOLD = re.compile(
    r"\b(?:below|under|above|over|fell|falls?|drop\w*|rose|rises?|lower|higher|cheaper"
    r"|debajo|encima|cae|cayera|baja\w*|sub[ei]\w*)\b|以下|以上|下回|上回|超え|低于|高于|跌|涨|超过|이하|이상|아래|넘|밑"
)
_STATES_ITS_TERMS = re.compile(
    r"[\"']? \(?(?:rating )?(?:(?:only |at or |at a price |price )?(?:below|under|above|over|por debajo|por encima)"
    r"|(?:would )?(?:needs?|requires?|takes|means|threshold|price|level))\b"
)
_AS_A_GOAL = re.compile(
    r"(?:^for|^para|\bto (?:earn|reach|justify|warrant|become|be|merit|qualify as)) (?:an? |una )?$"
)


def check_ratings(reading: Reading) -> Iterator[Problem]:
    """A problem for each rating that is given as ours and was not computed."""
    for verdict in find_verdicts(reading):
        if _is_someone_elses(reading, verdict) or _is_asked(reading, verdict):
            continue
        computed = _computed(reading, verdict)
        if (computed and _is_consistent(reading, verdict, computed)) or is_quoted(reading, verdict, whole=True):
            continue
        advice = (
            f"The computed rating is {' or '.join(sorted(computed))}. Give that one, and no other."
            if computed
            else "No rating has been computed. Give none, and do not advise buying, holding or selling."
        )
        yield Problem("rating", reading.quote(verdict), f'"{reading.quote(verdict)}" is not the rating. {advice}')


def _computed(reading: Reading, verdict: Verdict) -> set[str]:
    """The ratings of the companies that the verdict may be about."""
    about = speaking_of(reading, verdict)
    for company in inside(reading.companies, verdict.end, verdict.end + 7)[:1]:  # "BUY for Microsoft"
        about = company.subjects if reading.between(verdict, company) in (" ", " on ", " for ", " para ") else about
    ratings = {subject.rating for subject in about or reading.index.subjects if subject.rating}
    return ratings or {subject.rating for subject in reading.index.subjects if subject.rating and not subject.ticker}


def _is_someone_elses(reading: Reading, verdict: Verdict) -> bool:
    clause = reading.clause(verdict)
    others = list(_OTHERS.finditer(reading.folded, 0, clause.end))
    if not others or _OURSELVES.search(reading.folded, min(others[-1].end(), clause.start), verdict.start):
        return False
    # "Analysts love it, and the stock is a BUY" has moved on from the analysts.
    return others[-1].start() >= clause.start or not _MOVES_ON.search(reading.folded, clause.start, verdict.start)


def _is_asked(reading: Reading, verdict: Verdict) -> bool:
    clause = reading.clause(verdict)
    if "whether" in reading.folded[clause.start : verdict.start]:
        return True
    asks = _QUESTION.match(reading.folded) and reading.folded[: clause.end].endswith("?")
    return bool(asks) and not _RHETORICAL.search(reading.folded)


def _is_consistent(reading: Reading, verdict: Verdict, computed: set[str]) -> bool:
    folded = reading.folded
    if denial := ends_with(_DENIED, folded, verdict.start, 48) or _DENIED_AFTER.match(folded, verdict.end):
        return computed != {verdict.rating} or denial[0].startswith("from")
    if verdict.rating in computed or _STATES_ITS_TERMS.match(folded, verdict.end):
        return True
    if ends_with(_AS_A_GOAL, folded, verdict.start):
        return True
    would = _WOULD_BE.search(folded, reading.clause(verdict).start, verdict.start)
    supposed = _SUPPOSED.search(folded)
    conditional = (would and (supposed or reading.figures)) or (supposed and (reading.figures or not folded.isascii()))
    return bool(conditional and _THRESHOLD.search(folded))
