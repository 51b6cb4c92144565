// The price's history, and the range that the target puts it in a year on.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { BLUE, GREEN, band, chart, faded, line } from "../ui/chart.js";
import { choices } from "../ui/layout.js";
import { skeleton } from "../ui/states.js";

const SAME_PRICE = 0.1; // a wider difference from the report's own price means that the shares have split since

/** @param {string} iso @param {number} years */
function shifted(iso, years) {
  const date = new Date(iso);
  date.setUTCFullYear(date.getUTCFullYear() + years);
  return date.toISOString().slice(0, 10);
}

/** Daily closes up to the report's date, or else the monthly ones that it was saved with. @param {Api["ShownReport"]} report */
async function closesOf({ ticker, as_of, facts, briefs }) {
  const daily = briefs.as_of ? undefined : await api.prices(ticker).catch(() => undefined);
  const count = daily?.dates.filter((date) => date <= as_of).length;
  if (!daily || !count || Math.abs(daily.closes[count - 1] / facts.price.value - 1) > SAME_PRICE)
    return briefs.market.month_ends;
  return { dates: daily.dates.slice(0, count), closes: daily.closes.slice(0, count) };
}

/** @param {Api["ShownReport"]} saved */
export function priceCard(saved) {
  const place = h("div", "price-chart", skeleton());
  const history = closesOf(saved);
  let [report, years] = [saved, 3];

  async function draw() {
    const { dates, closes } = await history;
    const first = dates.findIndex((date) => date >= shifted(saved.as_of, -years));
    if (first < 0) return fill(place, h("p", "muted", "There is no price history."));
    const series = [line("Price", dates.slice(first), closes.slice(first), BLUE), ...target(report)];
    const description = `The price of ${saved.ticker} over ${years} years, with the range of the 12-month target`;
    return fill(place, chart(description, series, { y: { hoverformat: ",.2f" }, room: 36 }));
  }

  const spans = choices(
    "Years shown",
    [
      ["1", "1Y"],
      ["3", "3Y"],
      ["5", "5Y"],
    ],
    String(years),
    (chosen) => {
      years = Number(chosen);
      void draw();
    },
  );
  const title = h("h2", {}, saved.target_price ? "Price and target" : "Price", h("span", "fine", ` ${saved.currency}`));
  return {
    element: h("section", "card stack", h("div", "row spread", title, h("div", "no-print", spans)), place),
    /** Show the target of this report. @param {Api["ShownReport"]} next */
    aimAt(next) {
      report = next;
      void draw();
    },
  };
}

/** @param {Api["ShownReport"]} report */
function target({ target_price: range, as_of, facts }) {
  if (!range) return [];
  const [price, dates] = [facts.price.value, [as_of, shifted(as_of, 1)]];
  const levels = [range.low, range.base, range.high];
  /** @type {import("../ui/chart.js").Series} */
  const labels = {
    name: "",
    x: levels.map(() => dates[1]),
    y: levels,
    text: levels.map(
      (level) =>
        ` ${level.toLocaleString("en", { maximumSignificantDigits: Math.max(3, Math.trunc(level).toString().length) })}`,
    ),
    mode: "text+markers",
    textposition: "middle right",
    marker: { color: GREEN, size: 6 },
    hoverinfo: "skip",
    cliponaxis: false,
  };
  return [
    ...band("Four outcomes in five", dates, [price, range.low], [price, range.high], faded(GREEN, 0.18)),
    line("12-month target", dates, [price, range.base], GREEN, true),
    labels,
  ];
}
