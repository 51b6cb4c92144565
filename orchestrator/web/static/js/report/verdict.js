// The parts of a report that follow from its assumptions.

import { h } from "../dom.js";
import { day, words } from "../format.js";
import { factTable } from "../ui/answer.js";
import { cautionsOf, flagBadge } from "../ui/cautions.js";
import { bars } from "../ui/chart.js";
import { card, fold, pairs } from "../ui/layout.js";
import { prose } from "../ui/prose.js";

/** @typedef {import("./statements.js").Statements} Statements */

const SCORE_LIMIT = 2;

/** @param {Api["ReportView"]} view @param {Statements} figures */
export function verdict({ report, flag, narrative, model_narrative, untold_reasons }, figures) {
  const { rating, confidence, profile } = report;
  const own = Object.keys(report.overrides).length > 0;
  const call = h(
    "div",
    "call",
    h("h2", "eyebrow", "Rating"),
    h("p", `word ${rating?.toLowerCase() ?? "unrated"}`, rating ?? "None"),
    flagBadge(flag),
    confidence && h("p", {}, `${words(confidence)} confidence in the valuation`),
    h("p", "fine", `${words(profile.goal)} goal, ${profile.risk} risk, ${profile.horizon} horizon`),
    h("p", "fine", `Price of ${day(report.as_of)}`),
    own && h("span", "badge warn", "Your assumptions"),
  );
  const labels = {
    price: "Price",
    fair_value: "Fair value",
    target_price: "12-month target",
    expected_return: "Expected return",
  };
  const thesis = report.thesis.map((text) => [figures.cited(text), " "]);
  const author = `Written by a language model, ${report.model}, and checked against the facts and sources.`;
  const known = Object.entries(labels).filter(([id]) => figures.has(id));
  const tiles = pairs(
    known.map(([id, label]) => [label, figures.figure(id, { unitApart: true })]),
    "tiles",
  );
  return h(
    "section",
    "card verdict",
    call,
    h(
      "div",
      { class: "stack", lang: report.lang },
      cautionsOf(report.cautions),
      thesis.length > 0 && h("p", "thesis", thesis),
      tiles,
      model_narrative.length > 0 && h("div", "by-model", prose(model_narrative, figures), h("p", "fine", author)),
      prose(narrative, figures),
      figures.bullets(untold_reasons),
    ),
  );
}

/** The four parts on either side of the typical stock. @param {Api["ShownReport"]} report @param {Figures} figures */
export function scorecard({ scorecard: given, facts, lang }, figures) {
  if (!given) return undefined;
  const parts = given.parts.map(({ score, signals }) => {
    const { value } = facts[score];
    const bar = h("i", { class: value < 0 ? "bad" : "", "--part": Math.abs(value) / SCORE_LIMIT / 2 });
    const why = signals.map((id) => h("span", "fine block", `${figures.label(id)} `, figures.figure(id)));
    const track = h("span", "track either-side", bar, h("b", { "--part": 0.5 }));
    return h(
      "li",
      {},
      h("b", {}, figures.label(score)),
      h("span", "number", figures.figure(score)),
      track,
      h("div", {}, why),
    );
  });
  return card(
    "Scorecard",
    h("p", "muted", "The upright line is the typical stock, and to its right is better."),
    h("ul", "bars scores", parts),
    figures.list(["profile_score", "chance_above_median", "chance_of_big_loss"], "tiles"),
    h("p", { lang }, figures.inText([given.record, ...given.limits].join(" "))),
  );
}

/** @param {Api["ReportView"]} view @param {Figures} figures */
export function valueByMethod({ report, blend, valuation_figures }, figures) {
  /** @param {string} id @param {string} [tone] */
  const row = (id, tone) => ({
    name: figures.label(id),
    value: report.facts[id].value,
    shown: figures.figure(id),
    tone,
  });
  if (!figures.has("fair_value"))
    return card("Value by method", h("p", "muted", "No method gives a value on these assumptions."));
  const rows = [...report.method_values.map((id) => row(id, "soft")), row("fair_value")];
  const about = h("p", "muted", "The upright line is the price, ", figures.figure("price"), ". ", blend);
  return card(
    "Value by method",
    about,
    bars(rows, { mark: report.facts.price.value }),
    fold("Assumptions and results", figures.list(valuation_figures)),
  );
}

/** @param {Api["ShownReport"]} report @param {Figures} figures */
export function sensitivity({ sensitivity: given, facts }, figures) {
  if (!given) return undefined;
  const [down, across] = [given.rows[1][0], given.columns[2]].map((id) => figures.label(id).toLowerCase());
  const grid = factTable({ ...given, columns: ["", ...given.columns.slice(1)] }, figures);
  const ids = given.rows.flatMap((row) => row.slice(1));
  grid.querySelectorAll("tbody td").forEach((cell, index) => {
    if (figures.has(ids[index])) cell.classList.add(facts[ids[index]].value >= facts.price.value ? "above" : "below");
  });
  grid.classList.add("heat");
  const about = `The main method's value, by ${down} (down) and ${across} (across). ▲ is above the price, and ▼ below it.`;
  return card("Sensitivity", h("p", "muted", about), grid);
}

/** @param {Api["ShownReport"]} report @param {Statements} said */
export function cases(report, said) {
  /** @param {string} title @param {Child} content */
  const titled = (title, content) => content && card(title, content);
  /** @param {string | null | undefined} text */
  const argued = (text) => text && h("p", { lang: report.lang }, said.cited(text));
  return [
    h(
      "div",
      "grid",
      titled("Strengths", said.bullets(report.strengths, "pros")),
      titled("Risks", said.bullets(report.risks, "cons")),
    ),
    h("div", "grid", titled("Bull case", argued(report.bull_case)), titled("Bear case", argued(report.bear_case))),
    titled("What would change the rating", said.bullets(report.triggers)),
  ];
}
