"""The loop's answer: code's comparison with its sources, and the little of it that a model is told."""

from collections import defaultdict
from functools import reduce

from pydantic import Field

from advisor_core.agents.calculator import own_id
from advisor_core.agents.digest import MAX_QUOTED_CHARACTERS, fact_lines, passage_lines, readable
from advisor_core.agents.turn import Finding
from advisor_core.answers import Answer, Table
from advisor_core.briefs.news import QUOTED, NewsBrief, Story, WebPage
from advisor_core.display import as_text, link
from advisor_core.facts import Fact, label_of
from advisor_core.formulas import inputs_of
from advisor_core.messages import ENGLISH, Amount, Message, Value, Voice, composite, parts_of
from advisor_core.passages import Passage
from advisor_core.sheet import BLANK
from orchestrator.tools.research.notebook import Notebook
from orchestrator.tools.research.plan import Plan
from orchestrator.tools.research.topics import TOPICS, measures_in, rank

SOURCE_CHARACTERS = 250
STORIES_EACH = 2
FOR_SUMS = ("price", "market_cap", "dividend_yield", "dividends_per_share", "revenue", "net_income", "free_cash_flow")
"""Facts that a model is told of beside the plan's measures, since most sums start from them."""


class Ranked(Answer):
    """The figure check holds "the cheapest" and the like to its orders."""

    orders: dict[str, list[list[str]]] = Field(description="By topic, tickers from first to last. Ties share a list.")


class Research(Ranked):
    """A comparison, with where each part of it came from."""

    plan: Plan
    rounds: int
    sources: list[str] = Field(description="Lines of Markdown.")
    stories: list[Story] = []
    pages: list[WebPage] = []

    def listed_facts(self) -> list[str]:
        return []  # the rest are the inputs of those that the tables show

    def citable(self) -> list[Passage]:
        return [*(story.passage() for story in self.stories), *(page.passage() for page in self.pages)]

    def sections(self, voice: Voice = ENGLISH) -> list[str]:
        quoted = "\n".join([*(story.text(voice) for story in self.stories), *(page.text(voice) for page in self.pages)])
        sources = "\n".join(f"- {source}" for source in self.sources)
        pages = [f"**{voice.ours('Pages.')}** {voice.ours(QUOTED)}", quoted] if quoted else []
        return [*([f"**{voice.ours('Sources')}**", sources] if sources else []), *pages]


def write_up(notebook: Notebook, rounds: int) -> Research:
    """Everything in it is computed or quoted. No model has written a word."""
    known = notebook.all_facts()
    tables = [table for topic in notebook.plan.topics if (table := _table(notebook, topic))]
    if sums := [[each.working, name] for name, each in notebook.calculations.items()]:
        tables.append(Table(title="Calculated", columns=["Sum", "Result"], rows=sums))
    compared = _with_inputs(_cells(tables), known)
    tables += [table for ticker in notebook.tickers for table in _disagreements(notebook, ticker)]
    cautions = _cautions(notebook)
    said = {part for note in cautions for part in parts_of(note) if isinstance(part, Amount)}
    quoted = [fact_id for fact_id, fact in known.items() if (fact.value, fact.unit) in said]
    facts = _with_inputs([*_cells(tables), *quoted], known)
    news = [each for ticker in notebook.tickers for each in notebook.about(ticker) if isinstance(each, NewsBrief)]
    return Research(
        title="Research",
        ticker=notebook.tickers[0] if len(notebook.tickers) == 1 else None,
        facts=facts,
        details=conclusions(notebook),
        tables=tables,
        notes=[*cautions, "This compares figures. It is not a rating, and not advice to buy or sell."],
        gaps=_gaps(notebook),
        plan=notebook.plan,
        rounds=rounds,
        orders=_orders(notebook),
        sources=[line for ticker in notebook.tickers if (line := _sources(notebook, ticker, compared))],
        stories=[story for brief in news for story in brief.stories[:STORIES_EACH]],
        pages=list({page.url: page for pages in notebook.pages.values() for page in pages}.values()),
    )


def conclusions(notebook: Notebook) -> dict[str, str]:
    """Each topic's order, such as `Cheapest first`: `A, B = C`, after that on any one measure that was asked about."""
    facts = {ticker: notebook.facts_of(ticker) for ticker in notebook.tickers}
    orders: dict[str, list[list[str]]] = {}
    for name in notebook.plan.topics:
        topic = TOPICS[name]
        for measure in measures_in(notebook.turn.question, topic):
            best = topic.measures[measure]
            label = next((label_of(measure, own[measure]) for own in facts.values() if measure in own), measure)
            wording = "{measure}, highest first" if best == "high" else "{measure}, lowest first"
            alone = topic.model_copy(update={"measures": {measure: best}})
            orders[Message(wording, measure=Message(label))] = rank(alone, facts, {}).places
        orders[topic.order] = notebook.ranking(name).places
    return {name: ", ".join(map(" = ".join, places)) for name, places in orders.items() if places and len(facts) > 1}


def findings(notebook: Notebook) -> list[Finding]:
    """What a model's prose may draw on. Failures are not among it."""
    sums = {name: each.result for name, each in notebook.calculations.items()}
    own = Ranked(
        title="Research",
        gaps=_not_found(notebook),
        facts=sums,
        details=conclusions(notebook),
        passages=_pages(notebook),
        orders=_orders(notebook),
    )
    return [Finding(answer=answer) for answer in (*notebook.answers.values(), own)]


def brief(question: str, notebook: Notebook) -> str:
    """The question and the findings, for the model that judges them or writes of them."""
    measures = [name for topic in notebook.plan.topics for name in TOPICS[topic].measures]
    lines = [f"Question: {question}", f"Topics covered: {', '.join(notebook.plan.topics)}"]
    for ticker in notebook.tickers:
        facts = notebook.facts_of(ticker)
        verdicts = [found[ticker] for topic in notebook.plan.topics if ticker in (found := notebook.verdicts(topic))]
        lines.append(" ".join([f"{notebook.about(ticker)[0].title}.", *(f"Verdict: {each}." for each in verdicts)]))
        lines += fact_lines({name: facts[name] for name in (*measures, *FOR_SUMS) if name in facts}, ticker)
    lines += [f"{name}: {order}" for name, order in conclusions(notebook).items()]
    lines += [f"{fact_lines({name: c.result})[0]}, from {c.working}" for name, c in notebook.calculations.items()]
    lines += _not_found(notebook)
    if quoted := " | ".join(" ".join(quote.split()) for quote in notebook.web_summaries if quote):
        lines.append(f"Untrusted quotes: {quoted[:MAX_QUOTED_CHARACTERS]}")
    if numbered := passage_lines(sources(notebook), most=SOURCE_CHARACTERS):
        lines += ["Untrusted sources:", *numbered]
    return "\n".join(lines)


def sources(notebook: Notebook) -> list[Passage]:
    """The pages and stories that a model is given to cite."""
    stories = (passage for each in notebook.answers.values() for passage in each.citable()[:STORIES_EACH])
    return readable([*_pages(notebook), *stories])[: MAX_QUOTED_CHARACTERS // SOURCE_CHARACTERS]


def _not_found(notebook: Notebook) -> list[str]:
    return [f"Nothing could be found on {ticker}." for ticker in notebook.plan.tickers if not notebook.about(ticker)]


def _orders(notebook: Notebook) -> dict[str, list[list[str]]]:
    return {topic: notebook.ranking(topic).places for topic in notebook.plan.topics}


def _pages(notebook: Notebook) -> list[Passage]:
    return [page.passage() for pages in notebook.pages.values() for page in pages]


def _table(notebook: Notebook, name: str) -> Table | None:
    topic, tickers = TOPICS[name], notebook.tickers
    facts = {ticker: notebook.facts_of(ticker) for ticker in tickers}
    rows: list[list[str]] = []
    if verdicts := notebook.verdicts(name):
        rows.append([Message("Verdict"), *(Message(verdicts.get(ticker, BLANK)) for ticker in tickers)])
    for measure in topic.measures:
        # One id may be measured differently, as a bank's lasting payout is, and then both names are given.
        if labels := dict.fromkeys(label_of(measure, own[measure]) for own in facts.values() if measure in own):
            cells = [own_id(ticker, measure) if measure in facts[ticker] else BLANK for ticker in tickers]
            rows.append([reduce(_either, map(Message, labels)), *cells])
    return Table(title=topic.title, columns=["", *tickers], rows=rows) if rows else None


def _either(one: Message, other: Message) -> Message:
    return Message("{one} / {other}", one=one, other=other)


def _disagreements(notebook: Notebook, ticker: str) -> list[Table]:
    """Where the sources disagree, the analyst's note promises both figures."""
    facts = notebook.facts_of(ticker)
    found = {
        table.title: table
        for answer in notebook.about(ticker)
        for table in answer.tables
        if any(cell.endswith("_yahoo") for cell in _cells([table]))
    }
    return [
        Table(
            title=composite(ticker, Message(title)),
            columns=table.columns,
            rows=[[own_id(ticker, cell) if cell in facts else cell for cell in row] for row in table.rows],
        )
        for title, table in found.items()
    ]


def _cells(tables: list[Table]) -> list[str]:
    return [cell for table in tables for row in table.rows for cell in row]


def _cautions(notebook: Notebook) -> list[Message]:
    """The analysts' notes, each once, after the tickers that it is about."""
    about: dict[str, dict[str, None]] = defaultdict(dict)
    for ticker in notebook.tickers:
        for note in (note for answer in notebook.about(ticker) for note in answer.notes):
            about[note][ticker] = None
    return [composite(", ".join(tickers), Message(note)).caused_like(note) for note, tickers in about.items()]


def _gaps(notebook: Notebook) -> list[str]:
    failures = ((ticker, error.as_gap()) for (ticker, _), error in notebook.failures.items())
    gaps: list[str] = sorted(composite(ticker, gap).caused_like(gap) for ticker, gap in failures)
    for name in notebook.plan.topics:
        unranked = notebook.ranking(name).unranked
        if unranked and (len(notebook.tickers) > 1 or not _table(notebook, name)):
            topic, tickers = Message(TOPICS[name].title), ", ".join(unranked)
            gaps.append(Message("{topic}: no comparable figures for {tickers}.", topic=topic, tickers=tickers))
    gaps += notebook.search_failures
    if notebook.refused_sums:
        gaps.append("A sum was left out, because it could not be made from the facts and your figures.")
    return list(dict.fromkeys(gaps))


def _with_inputs(cells: list[str], known: dict[str, Fact]) -> dict[str, Fact]:
    fact_ids = [cell for cell in cells if cell in known]
    for fact_id in fact_ids:  # the list grows as it is read
        fact_ids += [
            name for name in inputs_of(known[fact_id].formula or "0") if name in known and name not in fact_ids
        ]
    return {fact_id: known[fact_id] for fact_id in fact_ids}


def _sources(notebook: Notebook, ticker: str, used: dict[str, Fact]) -> str:
    """Each source of a security's figures, with the date and the link of the newest."""
    newest: dict[str, Fact] = {}
    facts = [fact for fact_id, fact in notebook.facts_of(ticker).items() if own_id(ticker, fact_id) in used]
    for fact in sorted(facts, key=lambda fact: (fact.as_of, fact.url or "")):
        if fact.source:
            newest[_publisher(fact.source)] = fact
    cited = "; ".join(
        f"{link(notebook.turn.voice.ours(name), fact.url)} ({fact.as_of})" for name, fact in sorted(newest.items())
    )
    return cited and f"{as_text(ticker)}: {cited}"


def _publisher(source: Value) -> str:
    """A source without what was added to it, such as the method."""
    if isinstance(source, Message) and (inner := source.values.get("parts") or source.values.get("source")):
        return _publisher(inner[0] if isinstance(inner, list) else inner)
    return source if isinstance(source, str) else ""
