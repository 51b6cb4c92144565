// The parts of a report that no assumption changes: the statements, the key figures, the news and every fact.

import { fill, h, outsideLink } from "../dom.js";
import { day } from "../format.js";
import { gapsOf } from "../ui/answer.js";
import { cautionsOf, faultsAmong } from "../ui/cautions.js";
import { AMBER, BLUE, GREEN, chart, line } from "../ui/chart.js";
import { Figures } from "../ui/figures.js";
import { bullets, card, fold, table } from "../ui/layout.js";
import { storyList } from "../ui/news.js";

const YEARS = 6;
const COLOURS = [BLUE, GREEN, AMBER];
const TRENDS = {
  "Revenue and profit": { revenue: "Revenue", net_income: "Net income" },
  Margins: { gross_margin: "Gross", operating_margin: "Operating", net_margin: "Net" },
  "Cash flow": { operating_cash_flow: "Operating", free_cash_flow: "Free" },
};
const KEY_FIGURES = [
  ...["market_cap", "pe_ratio", "forward_pe", "price_to_book", "dividend_yield", "expense_ratio", "beta", "volatility"],
  ...["return_1y", "low_52w", "high_52w", "return_on_capital", "return_on_equity", "total_debt", "net_debt_to_ebitda"],
  ...["piotroski_f", "altman_z"],
];

/** @param {Api["ReportView"]} view */
export function evidence({ report, shown, position }) {
  const figures = new Figures(report.facts, shown);
  const { news } = report.briefs;
  const quiet = news
    ? "There is no recent news of this company."
    : "The news analyst did not answer, so there is no news here.";
  const doubts =
    position &&
    cautionsOf(faultsAmong(position.answer.caveats).filter(({ text }) => position.answer.gaps.includes(text)));
  const advice = position?.answer.notes.map((note) => new Figures(position.answer.facts, position.shown).inText(note));
  return [
    business(report, figures),
    KEY_FIGURES.some((id) => figures.has(id)) && card("Key figures", figures.list(KEY_FIGURES)),
    !!advice?.length && card("How much to hold", doubts, bullets(advice)),
    card("News", news?.stories?.length ? storyList(news.stories) : h("p", "muted", quiet)),
    gapsOf(report.gaps.filter((gap) => !report.cautions.some(({ text }) => text === gap))),
    everyFact(figures),
  ];
}

/** @param {Api["ShownReport"]} report @param {Figures} figures */
function business({ facts, briefs }, figures) {
  const lines = Object.values(TRENDS).flatMap(Object.keys);
  const years = Array.from({ length: YEARS }, (_, index) => (index < YEARS - 1 ? `_prev${YEARS - 1 - index}` : ""))
    .map((suffix) => ({ suffix, end: lines.map((id) => facts[id + suffix]?.as_of).find(Boolean) ?? "" }))
    .filter(({ end }) => end);
  if (years.length === 0) return undefined;
  const x = years.map(({ end }) => end.slice(0, 4));
  const newest = (/** @type {string} */ id) =>
    years
      .map(({ suffix }) => id + suffix)
      .reverse()
      .find((each) => figures.has(each));

  const charts = Object.entries(TRENDS).map(([title, names]) => {
    const known = Object.entries(names).filter(([id]) => newest(id));
    if (known.length === 0) return undefined;
    const { unit } = facts[String(newest(known[0][0]))];
    const isRate = unit === "fraction";
    const series = known.map(([id, name], index) => {
      const drawn = line(
        name,
        x,
        years.map(({ suffix }) => facts[id + suffix]?.value ?? null),
        COLOURS[index],
      );
      /** @type {Partial<Plotly.PlotData>} */
      const style = isRate ? { mode: "lines+markers" } : { type: "bar", marker: { color: COLOURS[index] } };
      return { ...drawn, ...style };
    });
    const y = isRate ? { tickformat: ".0%", hoverformat: ".1%" } : {};
    const drawn = chart(`${title} by fiscal year`, series, {
      short: true,
      x: { type: "category" },
      y: { ...y, rangemode: "tozero" },
    });
    return h("div", {}, h("h3", {}, title, !isRate && h("span", "fine", ` ${unit}`)), drawn);
  });
  const rows = lines.flatMap((id) => {
    const named = newest(id);
    return named ? [[figures.label(named), ...years.map(({ suffix }) => figures.figure(id + suffix))]] : [];
  });
  const filing = briefs.financials?.latest_filing;
  return card(
    "The business, by fiscal year",
    h("div", "trends", charts),
    fold(
      "The figures behind these charts",
      table("Statements", ["Year to", ...years.map(({ end }) => day(end))], rows, (column) => column > 0),
    ),
    filing && h("p", "fine", "Latest filing: ", outsideLink(filing.link, `${filing.form}, filed ${day(filing.date)}`)),
  );
}

/** Hundreds of rows, so they are drawn only when asked for. @param {Figures} figures */
function everyFact(figures) {
  const ids = Object.keys(figures.facts).sort((a, b) => figures.label(a).localeCompare(figures.label(b)));
  const [filter, place] = [
    h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter the figures" }),
    h("div"),
  ];
  const element = fold(`All ${ids.length} figures and their sources`, filter, place);
  element.classList.add("no-print");
  element.ontoggle = filter.oninput = () => {
    const rows = ids
      .filter((id) => figures.label(id).toLowerCase().includes(filter.value.trim().toLowerCase()))
      .map((id) => [
        figures.label(id),
        figures.figure(id),
        day(figures.facts[id].as_of),
        figures.facts[id].source ?? "Computed",
      ]);
    const columns = ["Figure", "Value", "As of", "Source"];
    fill(
      place,
      rows.length > 0 ? table("All figures", columns, rows, (column) => column === 1) : "No figure has that name.",
    );
  };
  return element;
}
