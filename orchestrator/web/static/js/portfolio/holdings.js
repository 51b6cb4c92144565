// What is held: the totals, what needs attention, and every holding by account.

import { api } from "../api.js";
import { button, fill, h } from "../dom.js";
import { afterChange } from "../files/changes.js";
import { accountMenu, untoldType } from "../files/accounts.js";
import { day } from "../format.js";
import { to } from "../routing.js";
import { fitting, moneyIn, percent, toned, withUnit } from "../ui/amounts.js";
import { BLUE, chart, faded, line } from "../ui/chart.js";
import { bullets, pairs, ratingBadge } from "../ui/layout.js";
import { listing, twoLines } from "../ui/listing.js";
import { loading, slot } from "../ui/states.js";
import { cashEditor, holdingEditor, purchaseForm } from "./editors.js";

/** @typedef {{ of: Api["AccountRows"], held?: Api["HoldingRow"] }} Row With no holding, it is the account's cash. */
/** @typedef {{ text: string, account: string }} Search It is changed in place, so that it outlives an edit. */

const RATINGS = ["BUY", "HOLD", "SELL"];
/** @type {Record<string, string>} */
const WAYS_OUT = { files: "Files", allocation: "Allocation" };
const MANY = 12; // holdings: with more, they can be searched
const order = { label: "Value", falling: true };

export function holdingsView() {
  const view = slot();
  const search = { text: "", account: "" };
  const show = () => view.show(api.portfolio, (overview) => drawn(overview, search, afterChange("portfolio", show)));
  void show();
  return view.element;
}

/** @param {Api["Overview"]} overview @param {Search} search @param {Changed} changed */
function drawn(overview, search, changed) {
  const { currency, value, cost, gain, cash, attention, notes, accounts } = overview;
  const [money, signed, adding] = [moneyIn([currency]), moneyIn([currency], true), h("div")];
  const totals = pairs(
    [
      ["Portfolio value", withUnit(money(value), currency)],
      ["Unrealised gain", cost > 0 ? withUnit(toned(gain, signed(gain)), percent(gain, cost, true)) : "–"],
      ["Cost", cost > 0 ? money(cost) : "–"],
      ["Cash", money(cash)],
    ],
    "tiles",
  );
  const concerns = attention.map(({ text, view }) => [
    text,
    view && [" ", h("a", { href: to("portfolio", view) }, WAYS_OUT[view])],
  ]);
  const add = () => {
    const known = accounts.map((each) => each.account);
    fill(adding, !adding.hasChildNodes() && h("div", "entry", purchaseForm(known, changed)));
    adding.querySelector("input")?.focus();
  };
  const about = h("span", "fine", ` in ${currency}, at prices of ${day(overview.as_of)}`);
  const head = h("div", "row spread", h("h2", {}, "Holdings", about), button("Add a purchase", add, "small no-print"));
  return h(
    "div",
    "overview",
    h("section", { class: "card totals", "aria-label": "Totals" }, totals),
    h(
      "section",
      "card stack attention",
      h("h2", {}, "Needs attention"),
      bullets(concerns) || h("p", "muted", "Nothing does."),
    ),
    valueOverTime(currency),
    h("section", "card stack records", head, adding, searchable(overview, search, changed), bullets(notes, "fine")),
  );
}

/** @param {string} currency */
function valueOverTime(currency) {
  const drawn = loading(api.worth, ({ days, values, notes }) => {
    const series = line(`Holdings and cash, in ${currency}`, days, values, BLUE);
    const area = { ...series, fill: /** @type {const} */ ("tozeroy"), fillcolor: faded(BLUE, 0.12) };
    return [
      chart("The value of your portfolio over time", [area], { y: { hoverformat: ",.0f" }, short: true }),
      notes.length > 0 && h("p", "fine", notes.join(" ")),
    ];
  });
  return h("section", "card stack trend", h("h2", {}, "Value over time"), drawn);
}

/** @param {Api["Overview"]} overview @param {Search} search @param {Changed} changed */
function searchable(overview, search, changed) {
  const { accounts } = overview;
  if (accounts.flatMap((each) => each.holdings).length <= MANY)
    return holdingList(overview, { text: "", account: "" }, changed);
  const text = h("input", { type: "search", placeholder: "Search", "aria-label": "Search the holdings" });
  const account = accountMenu(accounts.map((each) => each.account));
  [text.value, account.value] = [search.text, search.account];
  const list = h("div");
  const show = () => {
    Object.assign(search, { text: text.value.trim().toLowerCase(), account: account.value });
    fill(list, holdingList(overview, search, changed));
  };
  text.oninput = account.onchange = show;
  show();
  return [h("div", "filters no-print", text, accounts.length > 1 && account), list];
}

/** @param {Api["Overview"]} overview @param {Search} search @param {Changed} changed */
function holdingList({ currency, value: whole, accounts }, search, changed) {
  const all = accounts.flatMap((account) => account.holdings);
  const [money, signed] = [moneyIn([currency]), moneyIn([currency], true)];
  const shares = fitting(all.map((held) => held.quantity));
  const price = fitting(
    all.map((held) => held.price),
    2,
    2,
  );
  const worth = (/** @type {Row} */ { of, held }) => (held ? held.value : of.cash);
  /** @param {number | null} gain @param {number | null} cost */
  const gainOf = (gain, cost) => twoLines(toned(gain, signed(gain)), percent(gain, cost, true));

  /** @param {Row} row */
  function name({ of, held }) {
    if (!held)
      return twoLines(
        "Cash",
        of.balances.length === 0 ? "Not given" : of.balances.some((each) => each.estimated) && "From its history",
      );
    const named = held.name !== held.ticker && held.name;
    const count = h("span", "narrow-only", fitting([held.quantity])(held.quantity), named ? " × " : " shares");
    const rating = held.rating && h("span", "narrow-only", " ", ratingBadge(held.rating));
    return twoLines([h("b", {}, held.ticker), rating], [count, named]);
  }

  const fromFile = (/** @type {Api["HoldingRow"]} */ { is_listed, priced_on }) =>
    !is_listed && priced_on && `In your file, ${day(priced_on)}`;

  /** @param {Row} row */
  function rating({ held }) {
    if (!held?.has_report) return "";
    return h("a", { href: to("report", held.ticker), title: "Open the report" }, ratingBadge(held.rating));
  }

  /** @param {string} label @param {"quantity" | "price" | "cost"} key @param {(value: number | null) => string} write */
  const figure = (label, key, write) => ({
    label,
    kind: "number wide-only",
    cell: (/** @type {Row} */ { held }) => held && write(held[key]),
    by: (/** @type {Row} */ { held }) => held?.[key],
  });
  /** @type {import("../ui/listing.js").Column<Row>[]} */
  const columns = [
    { label: "Holding", kind: "fills", cell: name, by: ({ held }) => held?.ticker },
    {
      label: "Rating",
      kind: all.some((held) => held.has_report) ? "wide-only" : "unused",
      cell: rating,
      by: ({ held }) => RATINGS.indexOf(held?.rating ?? "") + 1 || null,
    },
    figure("Shares", "quantity", shares),
    { ...figure("Price", "price", price), cell: ({ held }) => held && twoLines(price(held.price), fromFile(held)) },
    figure("Cost", "cost", money),
    {
      label: "Gain",
      kind: "number",
      cell: ({ held }) => held && gainOf(held.gain, held.cost),
      by: ({ held }) => held?.gain,
    },
    {
      label: "Value",
      kind: "number",
      cell: (row) => twoLines(money(worth(row)), percent(worth(row), whole)),
      by: ({ held }) => held?.value,
    },
  ];
  const groups = accounts.flatMap((of) => {
    const found = of.holdings.filter((held) => `${held.ticker} ${held.name}`.toLowerCase().includes(search.text));
    if ((search.account && search.account !== of.account.name) || (search.text && found.length === 0)) return [];
    const rows = found.map((held) => ({ of, held }));
    const known = of.holdings.filter((held) => held.gain != null);
    const sum = (/** @type {"cost" | "gain"} */ key) =>
      known.length > 0 ? known.reduce((total, held) => total + (held[key] ?? 0), 0) : null;
    const title = [of.account.name, " ", h("span", "fine", untoldType(of.account))];
    const gain = toned(sum("gain"), signed(sum("gain")));
    // The account's totals would read as those of what was found.
    if (search.text) return { head: [title, "", "", "", "", "", ""], rows };
    return { head: [title, "", "", "", money(sum("cost")), gain, money(of.value)], rows: [...rows, { of }] };
  });
  if (search.text && groups.length === 0) return h("p", "muted", "Nothing matches.");
  const open = (/** @type {Row} */ { of, held }) =>
    held ? holdingEditor(of.account, held, changed) : cashEditor(of, changed);
  return listing("Holdings", columns, groups, { order, open });
}
