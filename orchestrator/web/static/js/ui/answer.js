// Any tool's answer: what it found first, then its charts and tables, then what it lacks and what it assumed.

import { h } from "../dom.js";
import { cautionsOf, faultsAmong } from "./cautions.js";
import { bars } from "./chart.js";
import { Figures } from "./figures.js";
import { bullets, card, fold, table } from "./layout.js";
import { storyList } from "./news.js";
import { prose } from "./prose.js";
import { seriesOf } from "./series.js";
import { callout } from "./states.js";

const FEW = 2; // so few figures need no card of their own

/** @param {Api["AnswerView"]} view @returns {HTMLElement} */
export function answerView({ answer, shown, listed, headlines, parts, more }) {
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
  } = /** @type {Partial<Api["NewsBrief"] & Api["tools.Projection"]>} */ (answer);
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
    figures.list(headlines, "tiles"),
    seriesOf(answer, figures),
    bullets(untold(answer.notes).map((note) => figures.inText(note))),
    particulars.length > 0 && h("ul", "particulars", particulars),
    prose(more) || (stories.length > 0 && storyList(stories)),
  );
  const tables = answer.tables.filter((each) => each.rows.length > 0).map((each) => tableCard(each, figures));
  return h(
    "div",
    "stack answer",
    summary,
    gapsOf(untold(answer.gaps)),
    tables.length > 0 && h("div", "grid", tables),
    others.length > FEW && card("More figures", figures.list(others)),
    assumptions.length > 0 && fold("What this assumes", figures.list(assumptions)),
  );
}

/** @param {string[]} gaps */
export function gapsOf(gaps) {
  return gaps.length > 0 && callout("info", h("strong", {}, "What is missing"), bullets(gaps));
}

/** A table whose cells may be the ids of facts. @param {Api["Table"]} given @param {Figures} figures */
export function factTable({ title, columns, rows }, figures) {
  const cell = (/** @type {string} */ text) => (figures.has(text) ? figures.figure(text) : text);
  const cells = rows.map((row) => row.map(cell));
  return table(
    title,
    columns.map(cell),
    cells,
    (column) =>
      column > 0 && (rows.some((row) => figures.has(row[column])) || rows.every((row) => row[column] === "–")),
  );
}

/** @param {Api["Table"]} given @param {Figures} figures */
function tableCard(given, figures) {
  const drawn = card(given.title, given.shares ? breakdown(given, figures) : factTable(given, figures));
  drawn.style.setProperty("--columns", String(given.columns.length));
  return drawn;
}

/** Each part's share of a whole. @param {Api["Table"]} given @param {Figures} figures */
function breakdown({ rows }, figures) {
  return bars(
    rows.map(([name, ...cells]) => ({
      name: [name, cells.filter((cell) => !figures.has(cell)).map((cell) => h("span", "fine", ` · ${cell}`))],
      value: figures.facts[cells[cells.length - 1]]?.value ?? 0,
      shown: cells.filter((cell) => figures.has(cell)).map((id) => figures.figure(id)),
    })),
    { whole: 1 },
  );
}
