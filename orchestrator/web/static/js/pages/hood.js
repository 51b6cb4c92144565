// Under the hood: each analyst's card and health, each source's state, and what a turn spent its time and tokens on.

import { api } from "../api.js";
import { button, fill, h } from "../dom.js";
import { counted, duration, moment, words } from "../format.js";
import { to } from "../routing.js";
import { labelled, select } from "../ui/fields.js";
import { bullets, card, fold, heading, pairs, table } from "../ui/layout.js";
import { callout, empty, loading, slot } from "../ui/states.js";
import { secondsOf } from "../ui/turn.js";

const KINDS = { model: "Model", rewrite: "Rewrite", tool: "Tool", a2a: "A2A", check: "Figure check" };
const LONGEST_REPLY = 240; // characters: room for an error's cause

/** The address is hood[/CONVERSATION/TURN]. @param {Visit} visit */
export function hoodPage({ parts: [conversation, turn], session }) {
  const [analysts, sources] = [slot(), slot()];
  const check = () =>
    Promise.all([
      analysts.show(api.analysts, (all) => h("div", "shelf", all.map(analystCard))),
      sources.show(api.sources, (all) => h("div", "grid", all.map(sourceCard))),
    ]);
  void check();
  const model = session.model ? `The language model is ${session.model}.` : "No language model is set.";
  const description = h("a", { class: "button", href: "api/openapi.json" }, "OpenAPI description");
  const trace = loading(
    () => threadOf(conversation),
    (thread) => traceCard(thread, turn),
  );
  return [
    heading("Under the hood", `Three analysts, reached over A2A. ${model}`, button("Check again", check), description),
    conversation ? [trace, analysts.element, sources.element] : [analysts.element, sources.element, trace],
  ];
}

/** That conversation, or else the newest. @param {string | undefined} conversation */
async function threadOf(conversation) {
  const id = conversation ?? (await api.conversations())[0]?.id;
  return id ? api.conversation(id) : undefined;
}

/** @param {Api["Analyst"]} analyst */
function analystCard({ name, embedded, seconds, card: own, problem }) {
  const health = h("span", `badge ${problem ? "bad" : "good"}`, problem ? "Down" : "Ready");
  const where = embedded ? "In this process" : "A service of its own";
  return h(
    "section",
    "card stack",
    h("div", "row spread", h("h2", {}, words(name)), health),
    h("p", "muted", own?.description ?? problem),
    own && [
      h("p", "fine", `${where} · version ${own.version} · ${duration(seconds)}`),
      fold(
        counted(own.skills.length, "skill"),
        bullets(own.skills.map((skill) => [h("code", "block", skill.id), skill.description])),
      ),
      fold("Agent card", h("pre", {}, JSON.stringify(own, null, 1))),
    ],
  );
}

/** As the last request found it: none is made for this page. @param {Api["SourceState"]} source */
function sourceCard({ name, cause, reason, answered_at, failed_at, paused_until }) {
  const [tone, state] = cause
    ? ["bad", cause === "refused" ? "Refusing" : "Down"]
    : answered_at
      ? ["good", "Answering"]
      : ["", "Not asked yet"];
  const times = { "Last answered": answered_at, "Last failed": failed_at, "Left alone until": paused_until };
  return h(
    "section",
    "card stack",
    h("div", "row spread", h("h2", {}, name), h("span", `badge ${tone}`, state)),
    reason && h("p", "muted", reason),
    pairs(Object.entries(times).flatMap(([label, at]) => (at ? [[label, moment(at)]] : []))) ||
      h("p", "muted", "No analyst that shares this server's database has asked it."),
  );
}

/** @param {Api["Thread"] | undefined} thread @param {string | undefined} wanted */
function traceCard(thread, wanted) {
  const turns = thread?.turns.filter((turn) => turn.trace.length > 0) ?? [];
  if (!thread || turns.length === 0) {
    const ask = h("a", { class: "button primary", href: to("ask") }, "Ask something");
    return empty("No trace yet", "Each answer leaves one, with its time, tokens and cost.", ask);
  }
  const menu = select(
    turns.map((turn) => [turn.id, turn.asked.slice(0, 80)]),
    wanted ?? turns[turns.length - 1].id,
  );
  const place = h("div", "stack");
  const draw = () => fill(place, traceOf(turns[menu.selectedIndex]));
  menu.onchange = draw;
  const back = h("a", { href: to("ask", thread.id) }, "Open the conversation");
  return card("Trace of a turn", h("div", "row spread", labelled("Turn", menu), back), draw());
}

/** @param {number | null | undefined} dollars */
function cost(dollars) {
  return dollars == null ? "–" : `${dollars && dollars.toFixed(4)} USD`;
}

/** @param {Api["TurnView"]} turn */
function traceOf(turn) {
  const { usage, trace } = turn;
  const whole = Math.max(secondsOf(turn), ...trace.map((step) => step.started + step.seconds));
  const tokens = (/** @type {Api["Step"] | Api["Usage"]} */ spent) =>
    (spent.input_tokens + spent.output_tokens).toLocaleString("en");
  const rows = trace.map((step) => [
    [step.name, h("span", "fine block", [KINDS[step.kind], step.request.slice(0, 80)].filter(Boolean).join(" · "))],
    step.reply.slice(0, LONGEST_REPLY) || "–",
    h("span", "span", h("i", { class: step.kind, "--from": step.started / whole, "--part": step.seconds / whole })),
    duration(step.seconds),
    step.input_tokens > 0 ? tokens(step) : "–",
    cost(step.cost_usd),
  ]);
  const calls = usage.model_calls + usage.check_retries;
  return [
    turn.blocks.map((block) => block.kind === "failed" && callout("bad", block.message)),
    pairs(
      [
        ["Time", duration(whole)],
        ["Model calls", String(calls)],
        ["Tokens", tokens(usage)],
        ["Cost", cost(calls ? usage.cost_usd : 0)],
      ],
      "tiles",
    ),
    table("Steps", ["Step", "Reply", "When", "Time", "Tokens", "Cost"], rows, (column) => column > 2),
  ];
}
