// Ask: a conversation, and the earlier ones beside it.

import { api, follow } from "../api.js";
import { announce, button, fill, h } from "../dom.js";
import { day } from "../format.js";
import { go, to } from "../routing.js";
import { icon } from "../ui/icons.js";
import { confirmed } from "../ui/layout.js";
import { contactPrompt } from "../ui/sec-contact.js";
import { action, failure, slot } from "../ui/states.js";
import { Known, turnView } from "../ui/turn.js";

const STARTERS = [
  ["Rate a stock", "Should I buy Apple?", "Should I buy NIMB.DEMO?"],
  ["Catch up", "What is the news on Microsoft?", "What is the news on VOLT.DEMO?"],
  ["Check a dividend", "How safe is the dividend of KO?", "How safe is the dividend of HARB.DEMO?"],
  ["Look ahead", "Am I on track to retire at 65?", "Am I on track to retire at 65?"],
];
const IMPORTS = [
  ["portfolio", "Your holdings", "Import files from your brokers"],
  ["budget", "Your spending", "Import bank and card statements"],
];
const NEAR_THE_END = 240; // pixels: a reader who has scrolled further up is left where they are

/** @param {Visit} visit */
export async function askPage({ parts, session, signal }) {
  /** @type {string | undefined} */
  let conversation = parts[0];
  const earlier = conversation ? (await api.conversation(conversation)).turns : [];
  const [thread, trouble, list] = [h("div", "thread"), h("div"), slot()];
  const title = h("h1", "unseen", "Ask");
  const listAgain = () => list.show(api.conversations, (all) => conversationList(all, conversation, trouble));
  const composer = composerView(say);
  const known = new Known();
  let busy = false;

  /** @param {Api["TurnView"]} turn */
  async function show(turn) {
    for (const answered of thread.querySelectorAll("fieldset")) answered.disabled = true;
    const view = turnView(turn, say, known);
    thread.append(view.element);
    requestAnimationFrame(() => view.element.scrollIntoView());
    if (turn.state !== "running") return;
    busy = true;
    composer.whileRunning(action(trouble, () => api.stopTurn(turn)));
    try {
      await follow(turn, (now) => keepingInView(view.element, () => view.update(now)), signal);
      announce("The answer is ready.");
    } catch (error) {
      fill(trouble, failure(error));
    }
    busy = false;
    composer.whileRunning(undefined);
    void listAgain();
  }

  /** @param {string} text */
  async function say(text) {
    if (busy) return false;
    busy = true;
    fill(trouble);
    try {
      const turn = await api.startTurn({ kind: "say", text }, conversation);
      if (signal.aborted) return true;
      if (!conversation) fill(thread, title);
      conversation = turn.conversation;
      history.replaceState(null, "", to("ask", conversation));
      void show(turn);
      composer.focus();
      return true;
    } catch (error) {
      fill(trouble, failure(error));
      return (busy = false);
    }
  }

  fill(thread, conversation ? title : welcome(session, say, await contactPrompt()));
  earlier.forEach(show);
  void listAgain();
  const past = h(
    "details",
    { open: matchMedia("(min-width: 70rem)").matches },
    h("summary", {}, "Earlier conversations"),
    list.element,
  );
  return [
    h(
      "aside",
      { class: "history no-print", "aria-label": "Conversations" },
      button("New conversation", () => go(to("ask"))),
      past,
    ),
    h(
      "div",
      "talk",
      thread,
      h(
        "div",
        "dock no-print",
        trouble,
        composer.element,
        h("p", "fine", "Information, not licensed financial advice."),
      ),
    ),
  ];
}

/** Follow a growing answer down the page, but never past its own start. @param {HTMLElement} element @param {() => void} change */
function keepingInView(element, change) {
  const wasAtEnd = document.documentElement.scrollHeight - scrollY - innerHeight < NEAR_THE_END;
  change();
  if (wasAtEnd && element.getBoundingClientRect().top > 0) element.scrollIntoView();
}

/** @param {Api["Session"]} session @param {(text: string) => unknown} say @param {Child} prompt */
function welcome(session, say, prompt) {
  const starters = STARTERS.map(([topic, real, fictional]) => {
    const question = session.demo ? fictional : real;
    return h(
      "button",
      { class: "card starter", onclick: () => say(question) },
      h("span", "eyebrow", topic),
      " ",
      question,
    );
  });
  const imports = IMPORTS.map(([page, topic, text]) =>
    h("a", { class: "card starter", href: to(page) }, h("span", "eyebrow", topic), " ", text),
  );
  const tools = h("a", { href: to("tools") }, "Tools");
  return h(
    "div",
    "welcome stack",
    h("h1", {}, "What would you like to know?"),
    h(
      "p",
      "lead",
      "Three analysts gather the facts, and code works out the rating. Every figure can be traced to its source.",
    ),
    h("div", "starters", imports, starters),
    !session.model &&
      h("p", "fine", "No language model is set, so keep questions plain. Search and ", tools, " reach everything."),
    prompt,
  );
}

/** @param {(text: string) => Promise<boolean>} say Resolves to whether the text was taken. */
function composerView(say) {
  const text = h("textarea", { rows: 1, placeholder: "Ask about a stock or a plan", "aria-label": "Your message" });
  const send = h("button", { class: "button primary round", "aria-label": "Send" }, icon("send"));
  const end = h("span", {}, send);
  const element = h("form", "composer", text, end);
  element.onsubmit = async (event) => {
    event.preventDefault();
    const message = text.value.trim();
    if (message && (await say(message)) && text.value.trim() === message) text.value = "";
  };
  text.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    element.requestSubmit();
  };
  return {
    element,
    /** On a touch screen, focus would raise the keyboard over the answer. */
    focus: () => matchMedia("(pointer: fine)").matches && text.focus({ preventScroll: true }),
    /** @param {((event: Event) => unknown) | undefined} stop */
    whileRunning: (stop) => fill(end, stop ? button("Stop", stop) : send),
  };
}

/** @param {Api["Conversation"][]} all @param {string | undefined} open @param {HTMLElement} trouble */
function conversationList(all, open, trouble) {
  const items = all.map(({ id, title, updated_at }) => {
    const name = title || "New conversation";
    const onclick = action(trouble, async () => {
      if (!(await confirmed(`Delete “${name}”? Its reports stay.`, "Delete"))) return;
      await api.deleteConversation(id);
      go(id === open ? to("ask") : undefined);
    });
    const link = h(
      "a",
      { href: to("ask", id), "aria-current": id === open && "page" },
      h("span", {}, name),
      h("span", "fine", day(updated_at)),
    );
    return h(
      "li",
      {},
      link,
      h("button", { class: "button quiet small", "aria-label": `Delete ${name}`, onclick }, icon("close")),
    );
  });
  return items.length > 0 ? h("ul", {}, items) : h("p", "fine", "None yet. Each one is kept here.");
}
