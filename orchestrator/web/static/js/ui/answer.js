// Any tool's answer: what it found first, then its charts and tables, then what it lacks and what it assumed.

import { h } from "../dom.js";
import { cautionsOf, faultsAmong } from "./cautions.js";
import { AMBER, BLUE, GREEN, GREY, band, bars, chart, faded, line } from "./chart.js";
import { Figures } from "./figures.js";
import { bullets, card, fold, table } from "./layout.js";
import { storyList } from "./news.js";
import { passageList } from "./passages.js";
import { prose } from "./prose.js";
import { callout } from "./states.js";

const LONG = 20; // rows: beyond this, a table scrolls under its headings
const FEW = 2; // so few figures need no card of their own

/** @param {Api["AnswerView"]} view @param {Child} [next] What follows the finding, ahead of its charts. @returns {HTMLElement} */
export function answerView({ answer, shown, listed, headlines, parts, more }, next) {
  if (parts.length > 0) {
    return h(
      "div",
      "stack",
      h("h2", "display", answer.title),
      gapsOf(answer.gaps),
      parts.map((part) => answerView(part)),
    );
  }
  const figures = new Figures(answer.facts, shown);
  const {
    stories = [],
    assumptions = [],
    verdict,
    tone,
    lead,
  } = /** @type {Partial<Api["NewsBrief"] & Api["tools.Projection"] & { lead: string }>} */ (answer);
  const details = Object.entries(answer.details).filter(([, value]) => value !== verdict);
  const faults = faultsAmong(answer.caveats);
  const untold = (/** @type {string[]} */ all) => all.filter((text) => !faults.some((fault) => fault.text === text));
  const others = listed.filter((id) => !headlines.includes(id));
  const few = others.length > FEW ? [] : others.map((id) => [figures.label(id), figures.figure(id)]);
  const particulars = [...details, ...few].map(([name, value]) => h("li", {}, h("span", "muted", name, ": "), value));
  const summary = h(
    "section",
    "card stack",
    h("div", "row spread", h("h2", {}, answer.title), verdict && h("span", `badge ${tone ?? "accent"}`, verdict)),
    cautionsOf(faults),
    lead && h("p", "lead", figures.inText(lead)),
    figures.list(headlines, "tiles"),
    !next && seriesOf(answer, figures),
    bullets(untold(answer.notes).map((note) => figures.inText(note))),
    particulars.length > 0 && h("ul", "particulars", particulars),
    prose(more) || (stories.length > 0 && storyList(stories)),
  );
  const tables = answer.tables
    .filter((each) => each.rows.length > 0)
    .sort((a, b) => Number(!!b.shares) - Number(!!a.shares))
    .map((each) => tableCard(each, figures));
  return h(
    "div",
    "stack answer",
    summary,
    gapsOf(untold(answer.gaps)),
    next && [next, h("section", "card stack", seriesOf(answer, figures))],
    tables.length > 0 && h("div", "grid", tables),
    !!answer.passages?.length && card("In their own words", passageList(answer.passages)),
    others.length > FEW && card("More figures", figures.list(others)),
    assumptions.length > 0 && fold("What this assumes", figures.list(assumptions)),
  );
}

/** @param {string[]} gaps */
export function gapsOf(gaps) {
  return gaps.length > 0 && callout("info", h("strong", {}, "What is missing"), bullets(gaps));
}

/** A table whose cells may be the ids of facts. @param {Api["Table"]} given @param {Figures} figures */
export function factTable({ title, columns, rows }, figures, written = rows.map(() => /** @type {string[]} */ ([]))) {
  const cell = (/** @type {string} */ text, /** @type {string | undefined} */ as) =>
    figures.has(text) ? figures.figure(text, { as }) : text;
  return table(
    title,
    columns.map((text) => cell(text, undefined)),
    rows.map((row, at) => row.map((text, column) => cell(text, written[at][column]))),
    (column) =>
      column > 0 && (rows.some((row) => figures.has(row[column])) || rows.every((row) => row[column] === "–")),
  );
}

/** A column has one precision, and a currency that all its figures share stands once.
 * @param {Api["Table"]} given @param {Figures} figures */
function tableCard(given, figures) {
  const evened = given.columns.map((_, at) => figures.column(given.rows.map((row) => row[at])));
  const written = given.rows.map((_, row) => evened.map(({ cells }) => cells[row]));
  const currencies = [...new Set(evened.flatMap(({ currency }) => currency ?? []))];
  const isOne = currencies.length === 1;
  const columns = given.columns.map((name, at) => [name, !isOne && evened[at].currency].filter(Boolean).join(", "));
  const drawn = card(
    isOne ? `${given.title} (${currencies[0]})` : given.title,
    given.shares ? breakdown(given, figures, written) : factTable({ ...given, columns }, figures, written),
  );
  drawn.classList.toggle("long", given.rows.length > LONG);
  drawn.style.setProperty("--columns", String(given.columns.length));
  return drawn;
}

/** Each part's share of a whole. @param {Api["Table"]} given @param {Figures} figures @param {string[][]} written */
function breakdown({ rows }, figures, written) {
  return bars(
    rows.map(([name, ...cells], row) => ({
      name: [name, cells.filter((cell) => !figures.has(cell)).map((cell) => h("span", "fine", ` · ${cell}`))],
      value: figures.facts[cells[cells.length - 1]]?.value ?? 0,
      shown: cells.flatMap((id, at) => (figures.has(id) ? figures.figure(id, { as: written[row][at + 1] }) : [])),
    })),
    { whole: 1 },
  );
}

/** @typedef {Api["tools.Projection"] & Api["tools.Performance"] & Api["tools.StressTest"] & Api["tools.ByYear"]} WithSeries */

/** @param {Api["AnyAnswer"]} answer @param {Figures} figures */
function seriesOf(answer, figures) {
  const { bands, curve, scenarios, benchmark, currency, years } = /** @type {Partial<WithSeries>} */ (answer);
  return [
    !!bands?.length && fan(bands, currency, figures.facts.retirement_age?.value),
    !!curve?.length && growth(curve, benchmark),
    scenarios && scenarios.length > 1 && crashes(scenarios),
    !!years?.length && lifetime(years, currency),
  ];
}

/** @param {Api["tools.Band"][]} bands @param {string | undefined} currency @param {number} [retirementAge] */
function fan(bands, currency, retirementAge) {
  const byAge = bands[0].age != null;
  const x = bands.map((each) => each.age ?? each.year);
  const at = (/** @type {"p10" | "p25" | "p50" | "p75" | "p90"} */ key) => bands.map((each) => each[key]);
  const series = [
    ...band("10th to 90th percentile", x, at("p10"), at("p90"), faded(BLUE, 0.16), ["10th", "90th"]),
    ...band("25th to 75th", x, at("p25"), at("p75"), faded(BLUE, 0.3), ["25th", "75th"]),
    line("Median", x, at("p50"), BLUE),
  ];
  const drawn = chart("The range of the simulated balance in each year", series, {
    x: { title: { text: byAge ? "Age" : "Years from now" } },
    y: { rangemode: "tozero", hoverformat: ",.0f" },
    mark: byAge ? retirementAge : undefined,
  });
  return titled(["Where your savings could be", h("span", "fine", ` simulated, in today's ${currency}`)], drawn);
}

/** @param {Api["tools.PlanYear"][]} years @param {string | undefined} currency */
function lifetime(years, currency) {
  const x = years.map((each) => each.age);
  const at = (/** @type {keyof Api["tools.PlanYear"]} */ key) => years.map((each) => each[key]);
  const axes = {
    x: { title: { text: "Your age" } },
    y: { rangemode: /** @type {const} */ ("tozero"), hoverformat: ",.0f" },
  };
  const worth = [
    line("Net worth", x, at("net_worth"), BLUE),
    line("Savings", x, at("savings"), GREEN),
    ...(years.some((each) => each.owed) ? [line("Debts", x, at("owed"), AMBER)] : []),
  ];
  const outgoing = years.map((each) => each.spending + each.tax);
  const flows = [
    line("Income", x, at("income"), GREEN),
    line("Spending and tax", x, outgoing, AMBER),
    line("Tax", x, at("tax"), GREY, true),
  ];
  const unit = () => h("span", "fine", ` in today's ${currency}`);
  return [
    titled(["Net worth", unit()], chart("Net worth, savings and debts in each year", worth, axes)),
    titled(["Cash flow", unit()], chart("Income, spending and tax in each year", flows, axes)),
  ];
}

/** @param {Api["tools.Point"][]} curve @param {string | null | undefined} benchmark */
function growth(curve, benchmark) {
  const days = curve.map((point) => point.day);
  const returns = (/** @type {"portfolio" | "benchmark"} */ key) =>
    curve.map((point) => (point[key] == null ? null : point[key] - 1));
  const series = [
    ...(benchmark ? [line(benchmark, days, returns("benchmark"), GREY)] : []),
    line("Your portfolio", days, returns("portfolio"), BLUE),
  ];
  const y = { tickformat: "+.0%", hoverformat: "+.1%", zeroline: true };
  return titled("Total return", chart("Your portfolio's return over time, and the benchmark's", series, { y }));
}

/** @param {Api["tools.Scenario"][]} scenarios */
function crashes(scenarios) {
  const rows = scenarios.map(({ name, change }) => ({ name, value: change, shown: `${(100 * change).toFixed(1)}%` }));
  return titled("If it happened again", bars(rows, { whole: 1 }));
}

/** @param {Child} title @param {Child} drawing */
function titled(title, drawing) {
  return h("div", "series", h("h3", {}, title), drawing);
}
