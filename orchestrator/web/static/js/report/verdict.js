// The parts of a report that follow from its assumptions.

import { h } from "../dom.js";
import { day, words } from "../format.js";
import { factTable } from "../ui/answer.js";
import { cautionsOf, flagBadge } from "../ui/cautions.js";
import { bars } from "../ui/chart.js";
import { bullets, card, pairs } from "../ui/layout.js";
import { prose } from "../ui/prose.js";

/** @param {Api["ReportView"]} view @param {Figures} figures @param {boolean} isWhatIf */
export function verdict({ report, flag, narrative }, figures, isWhatIf) {
  const { rating, confidence, profile } = report;
  const own = isWhatIf || Object.keys(report.overrides).length > 0;
  const call = h(
    "div",
    "call",
    h("h2", "eyebrow", "Rating"),
    h("p", `word ${rating?.toLowerCase() ?? "unrated"}`, rating ?? "None"),
    flagBadge(flag),
    confidence && h("p", {}, `${words(confidence)} confidence`),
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
  const known = Object.entries(labels).filter(([id]) => figures.has(id));
  const tiles = pairs(
    known.map(([id, label]) => [label, figures.figure(id, true)]),
    "tiles",
  );
  return h(
    "section",
    "card verdict",
    call,
    h("div", { class: "stack", lang: report.lang }, cautionsOf(report.cautions), prose(narrative, figures), tiles),
  );
}

/** @param {Api["ShownReport"]} report @param {Figures} figures */
export function valueByMethod(report, figures) {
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
  const about = h("p", "muted", "The upright line is the price, ", figures.figure("price"), ".");
  return card("Value by method", about, bars(rows, { mark: report.facts.price.value }));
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

/** @param {Api["ShownReport"]} report @param {Figures} figures */
export function cases(report, figures) {
  /** @param {string} title @param {(string | null | undefined)[]} sentences @param {string} [kind] */
  function listed(title, sentences, kind) {
    const items = sentences.flatMap((sentence) => (sentence ? [figures.inText(sentence)] : []));
    return items.length > 0 && card(title, h("div", { lang: report.lang }, bullets(items, kind)));
  }

  return h(
    "div",
    "grid",
    listed("Strengths", report.strengths, "pros"),
    listed("Risks", report.risks, "cons"),
    listed("What would change the rating", report.triggers),
    listed("Bull and bear cases", [report.bull_case, report.bear_case]),
  );
}
