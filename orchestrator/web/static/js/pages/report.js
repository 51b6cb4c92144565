// A report: the rating and its reason first, then the evidence. Also what changed between two versions.

import { api, path } from "../api.js";
import { button, fill, h } from "../dom.js";
import { day, moment } from "../format.js";
import { assumptionsCard } from "../report/assumptions.js";
import { evidence } from "../report/evidence.js";
import { priceCard } from "../report/price.js";
import { cases, valueByMethod, sensitivity, verdict } from "../report/verdict.js";
import { go, to } from "../routing.js";
import { answerView } from "../ui/answer.js";
import { labelled, select } from "../ui/fields.js";
import { Figures } from "../ui/figures.js";
import { heading } from "../ui/layout.js";
import { begin } from "../ui/search.js";
import { action, callout, empty } from "../ui/states.js";

const DISCLAIMER =
  "This report is information, not licensed financial advice. Its data may be wrong or late, and you can lose money on any investment.";

/** The address is report/TICKER[/VERSION[/EARLIER VERSION]]. @param {Visit} visit */
export async function reportPage({ parts: [ticker = "", version, since] }) {
  const versions = ticker ? await api.versions(ticker) : [];
  const open = version === undefined ? versions[0] : versions.find((each) => String(each.version) === version);
  const trouble = h("div");
  const update = action(trouble, () => begin({ kind: "advise", ticker }));
  if (!open) {
    const make = ticker && button("Make a report", update, "primary");
    return [
      heading(ticker || "Report"),
      trouble,
      empty("There is no such report", "It takes the analysts a moment to make one.", make),
    ];
  }
  if (since !== undefined) return changes(open, versions, Number(since));

  const saved = await api.report(ticker, open.version);
  const { report } = saved;
  const { company } = report.briefs.market;
  const about = [
    report.ticker,
    company.industry ?? company.sector,
    `as of ${day(report.as_of).replaceAll(" ", "\u00a0")}`,
  ]
    .filter(Boolean)
    .join(" · ");
  const other = versions.find((each) => each.version < open.version) ?? versions.find((each) => each !== open);
  const price = priceCard(report);
  const [top, methods, table, outlook] = [h("div"), h("div", "cell"), h("div", "cell"), h("div", "stack")];

  /** Draw all that the assumptions decide. @param {Api["ReportView"]} view */
  function draw(view) {
    const figures = new Figures(view.report.facts, view.shown);
    fill(top, verdict(view, figures, view !== saved));
    fill(methods, valueByMethod(view.report, figures));
    fill(table, sensitivity(view.report, figures));
    fill(outlook, cases(view.report, figures));
    price.aimAt(view.report);
  }

  draw(saved);
  return [
    heading(
      report.name,
      about,
      versions.length > 1 &&
        versionMenu("Version", versions, open.version, (chosen) => go(to("report", ticker, chosen))),
      other && h("a", { class: "button", href: to("report", ticker, open.version, other.version) }, "Compare versions"),
      button("Update", update),
      h("a", { class: "button", href: path`reports/${ticker}/${open.version}/markdown`, download: true }, "Markdown"),
      button("Print or PDF", () => print()),
    ),
    trouble,
    // The cautions stand beside the rating. A report that was saved without any may still have lost an analyst.
    report.cautions.length === 0 && report.briefs.failures.map((failure) => callout("warn", failure)),
    top,
    price.element,
    report.rating && h("div", "grid valuation", methods, assumptionsCard(saved, draw), table),
    outlook,
    evidence(saved),
    h("p", "fine", `Main sources: ${sourcesOf(report).join("; ")}.`),
    h("p", "fine", company.fictional && "This company and all its figures are fictional. ", DISCLAIMER),
  ];
}

/** Those behind the price and the statements. Each fact names its own. @param {Api["ShownReport"]} report */
function sourcesOf({ facts }) {
  return [...new Set(["price", "market_cap", "revenue", "risk_free_rate"].flatMap((id) => facts[id]?.source ?? []))];
}

/** @param {string} label @param {Api["SavedReport"][]} versions @param {number} chosen @param {(version: string) => void} onChoose */
function versionMenu(label, versions, chosen, onChoose) {
  const menu = select(
    versions.map(({ version, saved_at, rating }) => [
      String(version),
      `v${version} · ${moment(saved_at)} · ${rating ?? "No rating"}`,
    ]),
    String(chosen),
  );
  menu.ariaLabel = label;
  menu.onchange = () => onChoose(menu.value);
  return menu;
}

/** @param {Api["SavedReport"]} open @param {Api["SavedReport"][]} versions @param {number} other */
async function changes({ ticker, version }, versions, other) {
  const [older, newer] = [Math.min(version, other), Math.max(version, other)];
  const from = versionMenu("From", versions, older, (chosen) => go(to("report", ticker, newer, chosen)));
  const until = versionMenu("To", versions, newer, (chosen) => go(to("report", ticker, chosen, older)));
  return [
    heading(
      "What changed",
      ticker,
      h("a", { class: "button", href: to("report", ticker, version) }, "Back to the report"),
    ),
    h("div", "row", labelled("From", from), labelled("To", until)),
    answerView(await api.changes(ticker, newer, older)),
  ];
}
