// Figures that can be clicked, to see their source and date, or their formula and its inputs.

import { button, fill, h, outsideLink } from "../dom.js";
import { day, words } from "../format.js";
import { fixed } from "./amounts.js";
import { drawer, pairs, table } from "./layout.js";

/** The facts of one answer or report. */
export class Figures {
  /** @param {Record<string, Api["Fact"]>} facts @param {Record<string, string>} shown Each one, written out. */
  constructor(facts, shown) {
    this.facts = facts;
    this.shown = shown;
  }

  /** Those of some sentences, as they are written there. @param {Api["ShownFigure"][]} figures */
  static stated(figures) {
    const facts = figures.map(({ fact, id }, at) => [at, { ...fact, label: fact.label ?? words(id) }]);
    return new Figures(Object.fromEntries(facts), Object.fromEntries(figures.map(({ text }, at) => [at, text])));
  }

  /** @param {string} id */
  has(id) {
    return Object.hasOwn(this.facts, id);
  }

  /** @param {string} id */
  label(id) {
    return this.facts[id].label ?? words(id);
  }

  /** The figure as a button, or a dash if it is missing. Of several that read alike, the reader chooses.
   * @param {string} id @param {{ as?: string, unitApart?: boolean, alike?: string[] }} how @returns {HTMLElement} */
  figure(id, { as, unitApart = false, alike = [id] } = {}) {
    if (!this.has(id)) return h("span", { class: "muted", title: "Not available" }, "–");
    const [, number, unit] = (unitApart && this.shown[id].match(/^(.*\d)\s(\D+)$/)) || [, as || this.shown[id]];
    const [title, onclick] = [alike.map((each) => this.label(each)).join(", or "), () => explain(this, alike)];
    const attributes = { type: "button", class: "figure", title, onclick, "aria-haspopup": "dialog" };
    return h("button", attributes, number, unit && h("small", {}, ` ${unit}`));
  }

  /** A column of amounts, percentages or shares, written to one precision. Any other column is left blank.
   * @param {string[]} ids @returns {{ cells: string[], currency?: string }} */
  column(ids) {
    const known = ids.filter((id) => this.has(id));
    const parts = known.map((id) => this.shown[id].match(/^-?[\d,]+(?:\.(\d+))?(%| [A-Z]{3}| shares?)$/));
    const [unit, ...others] = new Set(parts.map((each) => each?.[2].trim().replace(/^share$/, "shares")));
    if (!unit || others.length > 0) return { cells: [] };
    const currency = /^[A-Z]{3}$/.test(unit) ? unit : undefined;
    const places = parts.map((each) => each?.[1]?.length ?? 0).sort();
    // Large amounts go without cents, so money takes the precision that most of the column has.
    const write = fixed(places[currency ? places.length >> 1 : places.length - 1]);
    const cell = (/** @type {number} */ value) => (unit === "%" ? `${write(100 * value)}%` : write(value));
    return { cells: ids.map((id) => (this.has(id) ? cell(this.facts[id].value) : "")), currency };
  }

  /** Those of these facts that are known, with their names. @param {string[]} ids @param {"pairs" | "tiles"} [kind] */
  list(ids, kind = "pairs") {
    const known = ids.filter((id) => this.has(id));
    return pairs(
      known.map((id) => [this.label(id), this.figure(id, { unitApart: kind === "tiles" })]),
      kind,
    );
  }

  /** Text in which each of these figures can be clicked. @param {string} text */
  inText(text) {
    const written = [...new Set(Object.values(this.shown))].filter((each) => /\D$/.test(each) && text.includes(each));
    if (written.length === 0) return [text];
    const any = written.sort((a, b) => b.length - a.length).map((each) => each.replace(/[^\p{L}\d\s%×]/gu, "\\$&"));
    const pieces = text.split(new RegExp(`(?<![\\d.,-])(${any.join("|")})(?!\\w)`));
    return pieces.map((piece, index) => {
      const alike = index % 2 === 1 ? Object.keys(this.shown).filter((id) => this.shown[id] === piece) : [];
      return alike.length > 0 ? this.figure(alike[0], { alike }) : piece;
    });
  }
}

/** Open a panel on a fact. Each input of a formula opens in its turn. @param {Figures} figures @param {string[]} alike */
function explain(figures, alike) {
  const { dialog, close } = drawer("Where this figure comes from");

  /** @param {string[]} trail */
  function show(trail) {
    const id = trail[trail.length - 1];
    const title = h("h2", { tabindex: -1 }, figures.label(id));
    const back =
      trail.length > 1 &&
      button(`← ${figures.label(trail[trail.length - 2])}`, () => show(trail.slice(0, -1)), "quiet");
    const value = h(
      "div",
      {},
      title,
      h("p", "big", figures.shown[id]),
      h("p", "muted", `As of ${day(figures.facts[id].as_of)}`),
    );
    const bar = h("div", "row spread", back || h("span", "eyebrow", "Where it comes from"), close);
    const from = origin(figures, id, (input) => show([...trail, input]));
    const others = alike
      .filter((each) => each !== id && trail.length === 1)
      .map((each) => button(figures.label(each), () => show([each]), "quiet"));
    const choice = others.length > 0 && h("div", {}, h("h3", "eyebrow", "Other figures that read the same"), others);
    fill(dialog, h("div", "stack", bar, value, from, choice));
    title.focus();
  }

  show([alike[0]]);
}

/** @param {Figures} figures @param {string} id @param {(input: string) => void} open */
function origin(figures, id, open) {
  const { source, url, formula } = figures.facts[id];
  const inputs = [...new Set(formula?.match(/\b[A-Za-z_]\w*\b(?!\()/g))].filter((name) => figures.has(name));
  const rows = inputs.map((input) => [
    [figures.label(input), h("code", "block muted", input)],
    h("button", { class: "figure", onclick: () => open(input) }, figures.shown[input]),
  ]);
  return [
    source && h("div", {}, h("h3", "eyebrow", "Source"), h("p", {}, outsideLink(url, source))),
    formula && h("div", {}, h("h3", "eyebrow", "Formula"), h("pre", {}, formula)),
    rows.length > 0 && table("Inputs", ["Input", "Value"], rows, (column) => column === 1),
  ];
}
