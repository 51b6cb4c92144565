// The pieces that pages are laid out with.

import { button, h } from "../dom.js";
import { to } from "../routing.js";
import { icon } from "./icons.js";

const LONG_TEXT = 20; // characters: such a cell gets room, or a narrow screen would give it a word a line
const ISO_DAY = /^\d{4}-\d\d-\d\d$/;

/** @param {string} title @param {Child} [about] @param {Child[]} actions */
export function heading(title, about, ...actions) {
  const text = h("div", {}, h("h1", {}, title), about && h("p", "muted", about));
  return h("div", "heading", text, actions.length > 0 && h("div", "row no-print", actions));
}

/** @param {string} title @param {Child[]} content */
export function card(title, ...content) {
  return h("section", "card stack", h("h2", {}, title), content);
}

/** Controls, with what they change beside them. @param {string} title @param {Child} controls @param {Child} result */
export function workbench(title, controls, result) {
  return h("div", "workbench", h("section", "card stack controls", h("h2", {}, title), controls), result);
}

/** @param {string} summary @param {Child[]} content */
export function fold(summary, ...content) {
  return h("details", "fold", h("summary", {}, summary), h("div", "stack", content));
}

/** @param {Child[]} items @param {string} [kind] */
export function bullets(items, kind = "") {
  const listed = items.map((item) => h("li", {}, item));
  return items.length > 0 && h("ul", `bullets ${kind}`, listed);
}

/** @param {[Child, Child][]} entries @param {string} [kind] "tiles" makes the values large. */
export function pairs(entries, kind = "pairs") {
  const drawn = entries.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return entries.length > 0 && h("dl", kind, drawn);
}

/**
 * Links between the views of one page.
 * @param {string} page @param {[string, Child][]} views Each one's name and label. @param {string} open
 */
export function tabs(page, views, open) {
  const links = views.map(([name, label]) =>
    h("a", { href: to(page, name), "aria-current": name === open && "page" }, label),
  );
  return h("nav", { class: "tabs no-print", "aria-label": "Views" }, links);
}

/**
 * Buttons of which one is pressed.
 * @param {string} label @param {[string, string][]} options Each one's value and label.
 * @param {string | undefined} chosen @param {(value: string) => unknown} onChoose
 */
export function choices(label, options, chosen, onChoose, kind = "segments") {
  const buttons = options.map(([value, text]) => {
    const each = button(text, () => {
      for (const other of buttons) other.ariaPressed = String(other === each);
      onChoose(value);
    });
    each.ariaPressed = String(value === chosen);
    return each;
  });
  return h("div", { class: kind, role: "group", "aria-label": label }, buttons);
}

/**
 * A table that scrolls sideways where it must. The first cell of a row heads it.
 * @param {string} label @param {Child[]} columns @param {Child[][]} rows
 * @param {(column: number) => boolean} [isNumeric]
 */
export function table(label, columns, rows, isNumeric = () => false) {
  const kind = (/** @type {number} */ column) => isNumeric(column) && "number";
  const shape = (/** @type {Child} */ cell) =>
    typeof cell === "string" && (cell.length > LONG_TEXT ? "long" : ISO_DAY.test(cell) && "day");
  const head = columns.map((name, column) =>
    h(name ? "th" : "td", { scope: !!name && "col", class: kind(column) }, name),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      row.map((cell, column) =>
        h(column ? "td" : "th", { scope: !column && "row", class: kind(column) || shape(cell) }, cell),
      ),
    ),
  );
  const grid = h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
  // Where a phone has no room for the headings, each cell names its column.
  for (const cell of grid.querySelectorAll("td")) cell.dataset.column = head[cell.cellIndex]?.textContent ?? "";
  return h("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": label }, grid);
}

/** @param {string | null | undefined} rating */
export function ratingBadge(rating) {
  return h("span", `badge rating ${rating?.toLowerCase() ?? "unrated"}`, rating ?? "No rating");
}

/** Open an empty panel at the side. Its caller fills it, and places its close button. @param {string} label */
export function drawer(label) {
  const dialog = h("dialog", { class: "drawer", "aria-label": label });
  dialog.onclose = () => dialog.remove();
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  document.body.appendChild(dialog).showModal();
  addEventListener("hashchange", () => dialog.close(), { once: true });
  const onclick = () => dialog.close();
  return {
    dialog,
    close: h("button", { type: "button", class: "button quiet", "aria-label": "Close", onclick }, icon("close")),
  };
}

/** Ask before something that cannot be undone. @param {string} question @param {string} verb */
export function confirmed(question, verb, kind = "danger") {
  return new Promise((resolve) => {
    const dialog = h("dialog", { "aria-label": question });
    const answers = [button("Cancel", () => dialog.close()), button(verb, () => dialog.close("yes"), kind)];
    dialog.append(h("div", "stack", h("p", {}, question), h("div", "row", answers)));
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
    document.body.appendChild(dialog).showModal();
  });
}
