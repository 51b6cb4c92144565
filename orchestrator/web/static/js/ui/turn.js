// One turn of a conversation, which is brought up to date as the answer streams in.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { counted, day, duration, words } from "../format.js";
import { to } from "../routing.js";
import { answerView } from "./answer.js";
import { cautionsOf, flaggedRating } from "./cautions.js";
import { Figures } from "./figures.js";
import { icon } from "./icons.js";
import { choices, pairs } from "./layout.js";
import { prose } from "./prose.js";
import { callout } from "./states.js";

const ENDINGS = {
  stopped: "You stopped this answer.",
  interrupted: "The server stopped before this answer was finished. Ask again.",
};

/** The figures of a conversation's answers and reports, so that each in its prose opens its source. */
export class Known {
  /** @type {Map<string, Figures>} Oldest first. */
  sets = new Map();
  /** @type {Map<string, Figures>} What a model stated. A whole answer comes first, as it has a formula's inputs. */
  stated = new Map();

  /** @param {string} text */
  inText(text) {
    /** @type {(string | HTMLElement)[]} */
    let pieces = [text];
    for (const figures of [...this.stated.values(), ...this.sets.values()].reverse())
      pieces = pieces.flatMap((piece) => (typeof piece === "string" ? figures.inText(piece) : piece));
    return pieces;
  }
}

/** @param {Api["TurnView"]} first @param {(text: string) => unknown} say @param {Known} known */
export function turnView(first, say, known) {
  const [progress, blocks, questions, ending] = [h("div"), h("div", "stack"), h("div"), h("div")];
  const asked = h("p", "asked", h("span", "unseen", "You: "), first.asked);
  const element = h("article", "turn stack", asked, progress, blocks, questions, ending);
  /** @type {string[]} */
  const drawn = [];

  let latest = first;
  const fetched = new Set();

  /** A report's figures come with the saved report, and the turn is then drawn again. @param {Api["TurnView"]} turn */
  function learn(turn) {
    turn.blocks.forEach((block, index) => {
      const key = `${turn.id}/${index}`;
      if (block.kind === "prose") known.stated.set(key, Figures.stated(block.figures ?? []));
      if (block.kind === "answer")
        [block.view, ...block.view.parts].forEach((each, part) =>
          known.sets.set(`${key}/${part}`, new Figures(each.answer.facts, each.shown)),
        );
      if (block.kind !== "report" || block.version === null || fetched.has(key)) return;
      fetched.add(key);
      void api.report(block.ticker, block.version).then(
        (view) => {
          known.sets.set(key, new Figures(view.report.facts, view.shown));
          drawn.length = 0;
          update(latest);
        },
        () => {}, // it has been deleted, so its figures stay plain text
      );
    });
  }

  /** @param {Api["TurnView"]} turn */
  function update(turn) {
    learn((latest = turn));
    fill(progress, analystsAtWork(turn));
    // Only a block that has changed is drawn again, so that a selection or an open fold in the others survives.
    turn.blocks
      .filter((block) => block.kind !== "question")
      .forEach((block, index) => {
        const text = JSON.stringify(block);
        if (text !== drawn[index])
          fill(blocks.children[index] ?? blocks.appendChild(h("div")), blockView(block, known));
        drawn[index] = text;
      });
    const open = turn.state === "running" ? [] : turn.blocks.filter((block) => block.kind === "question");
    fill(questions, open.length > 0 && questionnaire(open, say));
    fill(ending, endOf(turn));
  }

  update(first);
  return { element, update };
}

/** @param {Api["TurnView"]} turn */
function analystsAtWork({ progress, state }) {
  const chips = Object.values(progress).map(({ analyst, status }) => {
    const now = status === "working" && state !== "running" ? "stopped" : status;
    const sign = now === "working" ? h("i", "spinner") : icon(now === "done" ? "done" : "warning");
    const kind = ["working", "stopped", "done", "failed"].includes(now) ? now : "flawed";
    const said = kind === "flawed" ? `(${now} data)` : now;
    return h(
      "li",
      kind,
      sign,
      words(analyst),
      h("span", ["failed", "flawed"].includes(kind) ? "" : "unseen", ` ${said}`),
    );
  });
  return chips.length > 0 && h("ul", { class: "progress", "aria-label": "Analysts" }, chips);
}

/** @param {Exclude<Api["TurnView"]["blocks"][number], Api["Question"]>} block @param {Known} known */
function blockView(block, known) {
  switch (block.kind) {
    case "prose":
      return prose(block.elements, known);
    case "report":
      return reportCard(block, known);
    case "answer":
      return answerView(block.view);
    case "notice":
      return callout("warn", block.text);
    case "failed":
      return callout("bad", block.message);
  }
}

/** @param {Api["ReportCard"]} report @param {Known} known */
function reportCard(
  { ticker, name, as_of, rating, adjusted, confidence, partial, cautions, flag, shown, version, not_saved },
  known,
) {
  const labels = { price: "Price", fair_value: "Fair value", target_price: "12-month target" };
  const tiles = Object.entries(labels).filter(([id]) => id in shown);
  const open =
    version !== null && h("a", { class: "button primary", href: to("report", ticker, version) }, "Open the report");
  const kept =
    not_saved?.kept != null &&
    h("a", { class: "button", href: to("report", ticker, not_saved.kept) }, `Open version ${not_saved.kept}`);
  const about = h("p", "eyebrow", `${ticker} · price of ${day(as_of)}`);
  return h(
    "section",
    "card stack",
    h("div", "row spread", h("div", {}, about, h("h2", "display", name)), flaggedRating(rating, flag, adjusted)),
    cautionsOf(cautions) || (partial && callout("warn", "An analyst did not answer, so this report is partial.")),
    pairs(
      tiles.map(([id, label]) => [label, known.inText(shown[id])]),
      "tiles small",
    ),
    not_saved && h("p", {}, not_saved.text),
    h(
      "div",
      "row spread",
      open,
      kept,
      confidence && h("span", "fine", `${words(confidence)} confidence in the valuation`),
    ),
  );
}

/** The answer is sent when every question that has choices has one. @param {Api["Question"][]} questions @param {(text: string) => unknown} say */
function questionnaire(questions, say) {
  const answers = questions.map(() => "");
  const rows = questions.map(({ text, choices: offered }, index) => {
    const choose = (/** @type {string} */ value) => {
      answers[index] = value;
      if (answers.every(Boolean)) say(answers.join(", "));
    };
    const options = offered.map(({ value, label }) => /** @type {[string, string]} */ ([value, words(label)]));
    return h(
      "div",
      "question",
      h("p", {}, text),
      options.length > 0 && choices(text, options, undefined, choose, "chips"),
    );
  });
  return h("fieldset", `questions stack ${questions.some((each) => each.choices.length > 0) ? "card" : ""}`, rows);
}

/** @param {Api["TurnView"]} turn */
function endOf(turn) {
  if (turn.state === "running") return h("p", { class: "thinking", role: "status" }, h("i", "spinner"), "Working…");
  const trace = turn.trace.length > 0 && h("a", { href: to("hood", turn.conversation, turn.id) }, "Trace");
  if (turn.state !== "finished") return callout(turn.state === "stopped" ? "info" : "warn", ENDINGS[turn.state], trace);
  if (!trace || turn.blocks.some((block) => block.kind === "question")) return undefined;
  return h("p", "fine", `${duration(secondsOf(turn))} · ${counted(turn.usage.model_calls, "model call")} · `, trace);
}

/** How long a turn took. @param {Api["TurnView"]} turn */
export function secondsOf({ started_at, ended_at }) {
  return (Date.parse(ended_at ?? new Date().toISOString()) - Date.parse(started_at)) / 1000;
}
