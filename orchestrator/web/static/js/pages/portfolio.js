// Portfolio: what is held and what it has done, its allocation, stress tests and the trades that would rebalance it.

import { api } from "../api.js";
import { h } from "../dom.js";
import { afterChange } from "../files/changes.js";
import { ledgerPage } from "../files/stored.js";
import { tidy } from "../format.js";
import { purchaseForm } from "../portfolio/editors.js";
import { activityView, yearsView } from "../portfolio/history.js";
import { holdingsView } from "../portfolio/holdings.js";
import { go, to } from "../routing.js";
import { answerView } from "../ui/answer.js";
import { redrawOnChange } from "../ui/fresh.js";
import { card, choices, workbench } from "../ui/layout.js";
import { slider } from "../ui/slider.js";
import { afterPause, loading, slot } from "../ui/states.js";
import { toolResult } from "../ui/tool-form.js";

/** @type {[string, string][]} */
const PERIODS = [
  ["ytd", "This year"],
  ["1y", "1Y"],
  ["3y", "3Y"],
  ["5y", "5Y"],
  ["max", "All"],
];

/** @param {Visit} visit */
export function portfolioPage(visit) {
  if (["allocation", "stress", "trades"].includes(visit.parts[0])) redrawOnChange(visit.signal);
  return ledgerPage(
    "portfolio",
    "What you hold, how it has done, and what a crash would do to it.",
    visit,
    {
      holdings: ["Holdings", holdingsView],
      performance: ["Performance", performance],
      activity: ["Activity", activityView],
      years: [["Gains", h("span", "wide-only", " and dividends")], yearsView],
      allocation: ["Allocation", () => toolResult("analyze_portfolio")],
      stress: ["Stress tests", stress],
      trades: ["Trade list", () => loading(api.household, trades)],
    },
    ({ accounts }) => card("Or type in a purchase", purchaseForm(accounts, afterChange("portfolio", go))),
  );
}

function performance() {
  const result = slot();
  const show = (/** @type {string} */ period) =>
    result.show(() => api.run("analyze_portfolio_performance", { period }), answerView);
  void show("1y");
  return [h("div", "row no-print", choices("Period", PERIODS, "1y", show)), result.element];
}

function stress() {
  const result = slot();
  const shocks = { stock_shock: -0.3, bond_shock: 0 };
  const show = () => result.show(() => api.run("stress_test_portfolio", shocks), answerView);
  const showSoon = afterPause(show);
  /** @param {keyof typeof shocks} name @param {string} label */
  const shock = (name, label) =>
    slider({ label, low: -0.8, high: 0.3, step: 0.05, unit: "%" }, shocks[name], (value) => {
      shocks[name] = value;
      showSoon();
    }).element;
  void show();
  const about = h("p", "fine", "Past crashes are replayed on your holdings. Add one of your own.");
  return workbench(
    "Your own scenario",
    [about, shock("stock_shock", "Stocks move"), shock("bond_shock", "Bonds move")],
    result.element,
  );
}

/** @param {Api["Household"]} household */
function trades({ risk }) {
  const result = slot();
  const wanted = { stocks: risk?.stock_share ?? 0.6, new_cash: 0, allow_sales: true, whole_shares: false };
  const show = () => {
    const { stocks, ...rest } = wanted;
    return result.show(
      () => api.run("rebalance_portfolio", { target_allocation: { stocks, bonds: tidy(1 - stocks) }, ...rest }),
      answerView,
    );
  };
  const showSoon = afterPause(show);
  /** @param {Partial<typeof wanted>} change */
  const want = (change) => {
    Object.assign(wanted, change);
    showSoon();
  };
  /** @param {"allow_sales" | "whole_shares"} name @param {string} label */
  const check = (name, label) =>
    h(
      "label",
      "check",
      h("input", { type: "checkbox", checked: wanted[name], onchange: () => want({ [name]: !wanted[name] }) }),
      label,
    );

  const controls = [
    slider({ label: "Share in stocks", low: 0, high: 1, step: 0.05, unit: "%" }, wanted.stocks, (stocks) =>
      want({ stocks }),
    ).element,
    slider({ label: "New cash to invest", low: 0, high: 50_000, step: 500, open: true }, 0, (new_cash) =>
      want({ new_cash }),
    ).element,
    check("allow_sales", "Allow sales"),
    check("whole_shares", "Whole shares only"),
    h(
      "p",
      "fine",
      "The rest goes in bonds. Nothing is traded for you. ",
      h("a", { href: to("tools", "rebalance_portfolio") }, "Set a target by ticker, or your tax rates."),
    ),
  ];
  void show();
  return workbench("Your target", controls, result.element);
}
