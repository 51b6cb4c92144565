// What has happened: each trade and payment, and what they come to in each tax year.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { accountMenu } from "../files/accounts.js";
import { counted, day, tradeName } from "../format.js";
import { fitting, moneyColumn, moneyIn, toned, withUnit } from "../ui/amounts.js";
import { bars } from "../ui/chart.js";
import { bullets, card, choices, pairs } from "../ui/layout.js";
import { listing, pager, twoLines } from "../ui/listing.js";
import { afterPause, callout, empty, loading, slot } from "../ui/states.js";

const PAGE = 50;
const TERMS = { short_term: "Short-term", long_term: "Long-term", sheltered: "Sheltered" };
const NO_HISTORY = "A positions file says only what is held. Import an account's history to see it here.";

/** @param {Api["Ledger"]} ledger */
export function activityView({ accounts }) {
  const results = slot();
  const text = h("input", { type: "search", placeholder: "Search", "aria-label": "Search the activity" });
  const account = accountMenu(accounts);

  /** @returns {Promise<void>} */
  function show(offset = 0) {
    const search = { text: text.value, account: account.value, offset, limit: PAGE };
    return results.show(
      () => api.activity(search),
      ({ trades, count, notes }) =>
        count > 0
          ? [tradeList(trades), pager(offset, PAGE, count, show), bullets(notes, "fine")]
          : h("p", "muted", search.text ? "Nothing matches." : NO_HISTORY),
    );
  }

  text.oninput = afterPause(show, 200);
  account.onchange = () => show();
  void show();
  return card("Activity", h("div", "filters no-print", text, account), results.element);
}

/** @param {Api["Trade"][]} trades */
function tradeList(trades) {
  const shares = fitting(trades.map((trade) => trade.quantity));
  const price = fitting(
    trades.map((trade) => trade.price),
    2,
    2,
  );
  /** @param {Api["Trade"]} trade */
  function what({ date, kind, ticker, name, quantity }) {
    const count = Number(quantity) !== 0 && ` · ${fitting([quantity])(quantity)} shares`;
    const under = [h("span", "wide-only", name), h("span", "narrow-only", day(date), count)];
    return twoLines([tradeName(kind), " ", h("b", {}, ticker)], under);
  }
  return listing(
    "Activity",
    [
      { label: "What", kind: "fills", cell: what },
      { label: "Date", kind: "day wide-only", cell: (trade) => day(trade.date) },
      { label: "Account", kind: "day wide-only", cell: (trade) => trade.account },
      { label: "Shares", kind: "number wide-only", cell: ({ quantity }) => Number(quantity) !== 0 && shares(quantity) },
      { label: "Price", kind: "number wide-only", cell: (trade) => trade.price && price(trade.price) },
      moneyColumn("Cash", trades),
    ],
    [{ rows: trades }],
  );
}

export function yearsView() {
  return loading(
    () => api.years(true),
    (converted) => {
      if (converted.length === 0) return empty("No sales or dividends yet", NO_HISTORY);
      const home = converted.find((year) => year.converted.length > 0)?.currency;
      const view = slot();
      const show = (/** @type {string} */ how) =>
        view.show(async () => (how === "paid" ? api.years(false) : converted), yearsOf);
      void show("home");
      /** @type {[string, string][]} */
      const ways = [
        ["home", `In ${home}`],
        ["paid", "As paid"],
      ];
      return [home && h("div", "row no-print", choices("Currency", ways, "home", show)), view.element];
    },
  );
}

/** @param {Api["Year"][]} years */
function yearsOf(years) {
  const isMixed = new Set(years.map((year) => year.currency)).size > 1;
  const nameOf = (/** @type {Api["Year"]} */ year) => year.name + (isMixed ? ` ${year.currency}` : "");
  const chosen = h("div", "stack", yearView(years[0]));
  const options = years.map((year, at) => /** @type {[string, string]} */ ([String(at), nameOf(year)]));
  const choice = choices("Tax year", options, "0", (at) => fill(chosen, yearView(years[Number(at)])), "chips");
  return [years.length > 1 && choice, chosen, years.length > 1 && everyYear(years, nameOf, isMixed)];
}

/** @param {Api["Year"]} year */
const realised = (year) => Number(year.short_term) + Number(year.long_term) + Number(year.sheltered);

/** @param {Api["Year"]} year */
function yearView(year) {
  const [money, signed] = [moneyIn([year.currency]), moneyIn([year.currency], true)];
  const gain = (/** @type {string | number | null} */ value) => toned(value, signed(value));
  const totals = pairs(
    [
      ["Realised gain", withUnit(gain(realised(year)), year.currency)],
      ["Dividends", money(year.dividends)],
      ["Interest", money(year.interest)],
      ["Fees and withheld tax", money(-Number(year.fees))],
    ],
    "tiles",
  );
  const terms = pairs([
    ["Taxable, held a year or less", gain(year.short_term)],
    ["Taxable, held longer", gain(year.long_term)],
    ["In IRA and Roth accounts", gain(year.sheltered)],
  ]);
  const shares = fitting(year.sales.map((sale) => sale.quantity));
  const sales = listing(
    "Sales",
    [
      { label: "Sold", kind: "fills", cell: (s) => twoLines(h("b", {}, s.ticker), `${day(s.date)} · ${s.account}`) },
      { label: "Bought on", kind: "day wide-only", cell: (s) => (s.acquired ? day(s.acquired) : "–") },
      { label: "Shares", kind: "number wide-only", cell: (s) => shares(s.quantity) },
      { label: "Proceeds", kind: "number", cell: (s) => money(s.proceeds) },
      { label: "Cost", kind: "number wide-only", cell: (s) => money(s.cost) },
      {
        label: "Gain",
        kind: "number",
        cell: (s) => twoLines(gain(s.gain), s.acquired || s.term === "sheltered" ? TERMS[s.term] : "Date not known"),
      },
    ],
    [{ rows: year.sales }],
  );
  const payers = Object.entries(year.payers)
    .map(([name, amount]) => ({ name, value: Number(amount), shown: money(amount) }))
    .sort((a, b) => b.value - a.value);
  const rates =
    year.converted.length > 0 &&
    ` ${year.converted.join(", ")} is converted at the rate of each purchase, sale and payment.`;
  const method =
    "The oldest lot is sold first, and wash sales are not adjusted for. Your broker's tax form may differ.";
  return [
    card(
      `Tax year ${year.name}`,
      h("p", "fine", `${day(year.first_day)} to ${day(year.last_day)}, in ${year.currency}.`, rates),
      totals,
      year.unknown > 0 && callout("warn", `This leaves out ${counted(year.unknown, "sale")} whose cost is not known.`),
    ),
    year.sales.length > 0 && card("Sales", h("p", "fine", method), terms, sales),
    payers.length > 0 && card("Dividends by holding", bars(payers, {})),
  ];
}

/** @param {Api["Year"][]} years @param {(year: Api["Year"]) => string} nameOf @param {boolean} isMixed */
function everyYear(years, nameOf, isMixed) {
  const currencies = years.map((year) => year.currency);
  const [money, signed] = [moneyIn(currencies), moneyIn(currencies, true)];
  const listed = listing(
    "Every year",
    [
      { label: "Tax year", cell: nameOf },
      { label: "Realised gain", kind: "number", cell: (year) => toned(realised(year), signed(realised(year))) },
      { label: "Dividends", kind: "number", cell: (year) => money(year.dividends) },
      { label: "Interest", kind: "number wide-only", cell: (year) => money(year.interest) },
      { label: "Fees and withheld tax", kind: "number wide-only", cell: (year) => money(-Number(year.fees)) },
    ],
    [{ rows: years }],
  );
  return card("Every year", !isMixed && h("p", "fine", `In ${currencies[0]}`), listed);
}
