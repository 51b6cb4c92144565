// Plan: a goal, with sliders on what the user can change. The values are kept in the address, so a reload keeps them.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { to } from "../routing.js";
import { answerView } from "../ui/answer.js";
import { fieldsOf, valuesOf } from "../ui/fields.js";
import { Figures } from "../ui/figures.js";
import { fold, heading, tabs, workbench } from "../ui/layout.js";
import { slider } from "../ui/slider.js";
import { afterPause, slot } from "../ui/states.js";
import { fieldGrid, form, toolNamed } from "../ui/tool-form.js";

/**
 * `start` is the value to begin with. Where it is undefined, the tool finds one in what is saved.
 * `example` says that it is nobody's own.
 * @typedef {import("../ui/slider.js").Range & { start: number | undefined, example: boolean }} Lever
 * @typedef {{ label: string, tool: string, levers: Record<string, Lever> }} Goal
 */

/** The user's own value, or else an example. @param {number} example @param {number | null} [own] */
function from(example, own) {
  return { start: own ?? example, example: own == null };
}

/** @param {Api["Household"]} household @param {boolean} hasHoldings @returns {Record<string, Goal>} */
function goals({ finances: saved, risk }, hasHoldings) {
  /** @typedef {Pick<Lever, "start" | "example">} Start */
  /** @param {string} label @param {number} high @param {Start} start @returns {Lever} */
  const money = (label, high, start) => ({ label, low: 0, high, step: high / 200, open: true, ...start });
  /** @param {string} label @param {number} low @param {number} high @param {Start} start @returns {Lever} */
  const years = (label, low, high, start) => ({ label, low, high, step: 1, ...start });
  const age = years("Your age", 18, 90, from(40, saved?.age));
  const retiring = from(65, saved?.retirement_age);
  const held = hasHoldings ? { start: undefined, example: false } : from(150_000, saved?.investments);
  const invested = money("Invested so far", 2_000_000, held);
  const saving = money("Saving a month", 10_000, from(1500, saved?.monthly_savings));
  const spending = from(45_000, saved?.monthly_expenses ? 12 * saved.monthly_expenses : null);
  return {
    retirement: {
      label: "Retirement",
      tool: "plan_retirement",
      levers: {
        current_age: age,
        retirement_age: years("Retire at", 30, 90, { ...retiring, start: Math.max(age.start ?? 0, retiring.start) }),
        current_savings: invested,
        monthly_contribution: saving,
        annual_spending: money("Spending a year in retirement", 200_000, spending),
      },
    },
    independence: {
      label: "Independence",
      tool: "calculate_financial_independence",
      levers: {
        current_age: age,
        current_savings: invested,
        monthly_contribution: saving,
        annual_expenses: { ...money("Spending a year", 200_000, spending), low: 1000 },
      },
    },
    investing: {
      label: "Investing",
      tool: "generate_personalized_portfolio",
      levers: {
        amount: money("To invest now", 1_000_000, from(20_000)),
        monthly_contribution: saving,
        horizon_years: years("Years", 1, 50, from(20, risk?.horizon_years || null)),
        stock_share: {
          label: "Share in stocks",
          low: 0,
          high: 1,
          step: 0.05,
          unit: "%",
          ...from(0.7, risk?.stock_share),
        },
      },
    },
    home: {
      label: "Home",
      tool: "plan_home_purchase",
      levers: {
        home_price: { ...money("Price", 2_000_000, from(400_000)), low: 10_000 },
        current_savings: money("Saved for it", 400_000, from(40_000, saved?.cash_savings)),
        monthly_contribution: saving,
        annual_income: money("Income a year", 400_000, from(120_000, saved?.annual_income)),
      },
    },
    education: {
      label: "Education",
      tool: "plan_education_fund",
      levers: {
        child_age: years("Child's age", 0, 17, from(5)),
        annual_cost: { ...money("Cost a year, today", 100_000, from(30_000)), low: 500 },
        current_savings: money("Saved for it", 200_000, from(10_000)),
        monthly_contribution: money("Saving a month", 2000, from(300)),
      },
    },
  };
}

/** @param {Visit} visit */
export async function planPage({ parts, query, signal }) {
  const [household, ledger] = await Promise.all([api.household(), api.ledger("portfolio")]);
  const all = goals(household, ledger.imports.length > 0);
  const name = Object.hasOwn(all, parts[0]) ? parts[0] : "retirement";
  const goal = all[name];
  const others = fieldsOf((await toolNamed(goal.tool)).arguments).filter(([argument]) => !(argument in goal.levers));
  // On a phone the answer is below the fold, so its first figure is repeated beside the sliders.
  const [result, readout] = [slot(), h("p", { class: "row spread outcome narrow-only", role: "status" })];
  /** @type {Record<string, number | undefined>} */
  const values = {};

  const showSoon = afterPause(() => {
    if (signal.aborted) return;
    history.replaceState(null, "", `${to("plan", name)}?${query}`);
    void show();
  });
  const sliders = Object.entries(goal.levers).map(([argument, lever]) => {
    const kept = Number(query.get(argument) ?? NaN);
    values[argument] = Number.isFinite(kept) ? kept : lever.start;
    const moved = (/** @type {number} */ value) => {
      query.set(argument, String((values[argument] = value)));
      showSoon();
    };
    return { argument, ...slider(lever, values[argument] ?? 0, moved) };
  });

  function show() {
    return result.show(
      () => api.run(goal.tool, { ...values, ...valuesOf(others) }),
      (view) => {
        for (const { argument, set } of sliders)
          if (values[argument] === undefined) set(view.answer.facts[argument]?.value ?? 0);
        const figures = new Figures(view.answer.facts, view.shown);
        const [first] = view.headlines;
        fill(readout, first && [h("span", {}, figures.label(first)), h("b", {}, view.shown[first])]);
        return answerView(view);
      },
    );
  }

  void show();
  const more = fold("More options", form(show, fieldGrid(others), h("div", "row", h("button", "button", "Apply"))));
  const controls = [origin(goal), readout, sliders.map((each) => each.element), more];
  return [
    heading("Plan", "The odds of reaching a goal, and what would raise them."),
    tabs(
      "plan",
      Object.entries(all).map(([each, { label }]) => [each, label]),
      name,
    ),
    workbench("Your numbers", controls, result.element),
  ];
}

/** Where the sliders' first values came from. @param {Goal} goal */
function origin({ levers }) {
  const profile = (/** @type {string} */ text) => h("a", { href: to("tools", "build_financial_profile") }, text);
  const all = Object.values(levers);
  const examples = all.filter((lever) => lever.example).map((lever) => lever.label.toLowerCase());
  if (examples.length === all.length)
    return h("p", "fine", "These start as examples. Move them to your own, or ", profile("save your finances"), ".");
  const rest = examples.length > 0 && ` These are only examples: ${examples.join("; ")}.`;
  return h("p", "fine", "The sliders start from ", profile("what you have saved"), " or imported.", rest);
}
