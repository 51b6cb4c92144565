// Amounts in the ledger's tables. A column has one precision, and its unit stands once, outside the cells.

import { h } from "../dom.js";

/** @typedef {number | string | null | undefined} Amount */

const MOST_PLACES = 8;

/** Writes amounts with so many decimal places. @param {number} places */
export function fixed(places, signed = false) {
  const digits = { minimumFractionDigits: places, maximumFractionDigits: places };
  const format = new Intl.NumberFormat("en", { ...digits, signDisplay: signed ? "exceptZero" : "negative" });
  return (/** @type {Amount} */ value) => (value == null ? "–" : format.format(Number(value)));
}

/** Writes amounts to the smallest coin of these currencies. @param {string[]} currencies */
export function moneyIn(currencies, signed = false) {
  const places = (/** @type {string} */ currency) =>
    /^[A-Z]{3}$/.test(currency)
      ? (new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits ?? 2)
      : 2;
  return fixed(Math.max(0, ...[...new Set(currencies)].map(places)), signed);
}

/** Writes a column with the places that its values have, as far as four digits of the smallest show. @param {Amount[]} values */
export function fitting(values, least = 0, most = 4) {
  const sizes = values.map((value) => Math.abs(Number(value))).filter(Boolean);
  const limit = sizes.reduce((all, size) => Math.max(all, size < 1 ? 3 - Math.floor(Math.log10(size)) : 0), most);
  const has = (/** @type {number} */ size) => size.toFixed(Math.min(limit, MOST_PLACES)).replace(/0+$/, "");
  return fixed(sizes.reduce((all, size) => Math.max(all, has(size).split(".")[1].length), least));
}

/** @param {number | null | undefined} part @param {number | null | undefined} whole */
export function percent(part, whole, signed = false) {
  return part == null || !whole ? "" : `${fixed(1, signed)((100 * part) / whole)}%`;
}

/** Green for a gain, and red for a loss. @param {Amount} value @param {Child} shown */
export function toned(value, shown) {
  return h("span", Number(value) > 0 ? "up" : Number(value) < 0 ? "down" : "", shown);
}

/** A figure for a tile. @param {Child} shown @param {string} unit */
export function withUnit(shown, unit) {
  return [shown, unit && h("small", {}, ` ${unit}`)];
}

/**
 * A column of amounts. Its heading names the commonest currency, and only the others stand in their cells.
 * @param {string} name @param {{ currency: string }[]} rows
 */
export function moneyColumn(name, rows) {
  const all = rows.map((row) => row.currency);
  const count = (/** @type {string} */ code) => all.filter((each) => each === code).length;
  const [usual] = [...new Set(all)].sort((a, b) => count(b) - count(a));
  const money = moneyIn(all, true);
  /** @param {{ amount?: Amount, currency: string }} row */
  const cell = ({ amount, currency }) => [
    amount != null && currency !== usual && h("span", "fine", `${currency} `),
    money(amount),
  ];
  return { label: `${name}, ${usual}`, kind: "number", cell };
}

/** @param {Amount} value @param {import("../dom.js").Attributes} more */
export function amountInput(value, more = {}) {
  return h("input", { type: "number", step: "any", min: 0, inputmode: "decimal", value, ...more });
}
