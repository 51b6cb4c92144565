// What importing a file would add, change and remove.

import { h } from "../dom.js";
import { counted, day, tradeName, words } from "../format.js";
import { fitting } from "../ui/amounts.js";
import { bullets, fold, table } from "../ui/layout.js";
import { listing, twoLines } from "../ui/listing.js";
import { callout } from "../ui/states.js";
import { typeName, untoldType } from "./accounts.js";

const SAMPLE_ROWS = 6;
const FIRST_CHANGES = 12;
const NUMBERS = ["quantity", "price", "cost", "amount"];
const TONES = { removed: "bad", changed: "warn", added: "good" };

/** @param {Api["Preview"]} found */
export function outcomeOf({ refused, option, added, duplicates, accounts, changes, notes, sample, set_aside }) {
  if (refused) return callout("bad", h("p", {}, refused), option && h("p", {}, "You can settle this below."));
  const removed = changes.filter((change) => change.action === "removed").length;
  const counts = [
    counted(added, "new record"),
    duplicates > 0 && `${duplicates.toLocaleString("en")} already known`,
    removed > 0 && `${removed} removed`,
    set_aside.length > 0 && `${counted(set_aside.length, "row")} set aside`,
  ];
  const into = accounts
    .map((account) => `${account.name} (${[untoldType(account), account.currency].filter(Boolean).join(", ")})`)
    .join(", ");
  const aside = set_aside.map(({ where, reason, text }) => [words(where), reason, text]);
  // What is lost comes first, so that a long list cannot hide it.
  const inOrder = Object.keys(TONES).flatMap((name) => changes.filter((change) => change.action === name));
  const [first, rest] = [inOrder.slice(0, FIRST_CHANGES), inOrder.slice(FIRST_CHANGES)];
  return [
    callout(
      removed > 0 ? "warn" : added > 0 ? "good" : "info",
      h("strong", {}, counts.filter(Boolean).join(", ")),
      into && h("p", {}, `For ${into}.`),
    ),
    bullets([...new Set(notes)]),
    first.length > 0 && [h("h3", {}, "What will change"), changeList("Changes", first)],
    rest.length > 0 && fold(counted(rest.length, "more change"), changeList("More changes", rest)),
    sample.length > 0 && [h("h3", {}, "The first records, as understood"), records(sample.slice(0, SAMPLE_ROWS))],
    aside.length > 0 && fold("Rows set aside", table("Rows set aside", ["Where", "Why", "Text"], aside)),
  ];
}

/** @param {string} label @param {Api["Change"][]} changes */
function changeList(label, changes) {
  /** @param {Api["Change"]} change @param {string | null | undefined} side */
  const shown = ({ what, before, after }, side) =>
    what === "account"
      ? typeName(side ?? "–")
      : fitting([before, after], ["cost", "cash"].includes(what) ? 2 : 0)(side);
  const subject = (/** @type {Api["Change"]} */ { what, name, account }) =>
    what === "account" ? twoLines(account, "Account") : twoLines(words(`${name} ${what}`.trim()), account);
  return listing(
    label,
    [
      { label: "What", cell: subject },
      { label: "Change", cell: ({ action }) => h("span", `badge ${TONES[action]}`, words(action)) },
      { label: "Before", kind: "number", cell: (change) => shown(change, change.before) },
      { label: "After", kind: "number", cell: (change) => shown(change, change.after) },
    ],
    [{ rows: changes }],
  );
}

/** @param {Record<string, any>[]} sample */
function records(sample) {
  const given = (/** @type {unknown} */ value) => !!value && Number(value) !== 0;
  const has = (/** @type {string} */ name) => sample.some((record) => given(record[name]));
  const isMixed = new Set(sample.map((record) => record.currency)).size > 1;
  const figures = NUMBERS.filter(has);
  /** @param {string} name @returns {import("../ui/listing.js").Column<Record<string, any>>} */
  function figure(name) {
    const isMoney = name !== "quantity";
    const written = fitting(
      sample.map((record) => record[name]),
      isMoney ? 2 : 0,
    );
    const isLast = name === figures.at(-1);
    return {
      label: words(name) + (isLast && isMoney && !isMixed ? `, ${sample[0].currency}` : ""),
      kind: isLast || !isMoney ? "number" : "number wide-only",
      cell: (record) => [
        given(record[name]) ? written(record[name]) : "–",
        isLast && isMoney && isMixed && h("span", "fine", ` ${record.currency}`),
      ],
    };
  }
  /** @param {Record<string, any>} record */
  const what = ({ kind, ticker, description, date, acquired }) =>
    twoLines(
      description ?? [kind && `${tradeName(kind)} `, h("b", {}, ticker)],
      [date && day(date), acquired && `bought ${day(acquired)}`].filter(Boolean).join(" · "),
    );
  const listed = listing("Records", [{ label: "What", cell: what }, ...figures.map(figure)], [{ rows: sample }]);
  return h("div", { role: "group", "aria-label": "Records" }, listed);
}
