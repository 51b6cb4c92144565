// The HTTP API. Its types come from the server's OpenAPI description.

export class ApiError extends Error {
  /** @param {number} status 0 when the server could not be reached. @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * An address under the API, as a tag: path`reports/${ticker}` escapes the ticker.
 * @param {TemplateStringsArray} parts @param {(string | number)[]} values
 */
export function path(parts, ...values) {
  return `api/${String.raw(parts, ...values.map(encodeURIComponent))}`;
}

/** @type {Record<string, string>} */
let openedFor = {};

/** From now on, the server refuses this tab's requests if someone else has signed in. @param {string} owner */
export function actFor(owner) {
  openedFor = { "X-Advisor-Owner": encodeURIComponent(owner) };
}

/**
 * @param {string} method @param {string} address @param {unknown} [body] @param {Record<string, string>} [headers]
 * @param {AbortSignal} [signal]
 */
async function send(method, address, body, headers = {}, signal) {
  const content = body === undefined ? {} : { body: JSON.stringify(body) };
  const response = await fetch(address, {
    method,
    headers: { "Content-Type": "application/json", ...(address !== path`session` && openedFor), ...headers },
    signal,
    ...content,
  }).catch(() => {
    throw new ApiError(0, "The server cannot be reached. Check that it is running, and your connection.");
  });
  if (response.ok && response.headers.has("Content-Disposition")) return response.blob();
  if (response.ok) return response.status === 204 ? undefined : response.json();
  if (response.status === 401 && !headers.Authorization) dispatchEvent(new Event("signedout"));
  const problem = await response.json().catch(() => null);
  throw new ApiError(response.status, problem?.error?.message ?? `The server answered ${response.status}. Try again.`);
}

/** The query of a search, without what was left blank. @param {object} search */
function queryOf(search) {
  return `?${new URLSearchParams(Object.entries(search).filter(([, value]) => value))}`;
}

/**
 * A file as the API takes it. @param {File} file @param {number} most Bytes. @param {string} fix What to do with a larger one.
 * @returns {Promise<{ name: string, content: string }>}
 */
export function uploadOf(file, most, fix) {
  return new Promise((resolve, reject) => {
    if (file.size > most) throw new Error(`${file.name} is larger than ${Math.floor(most / 2 ** 20)} MB. ${fix}`);
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: String(reader.result).split(";base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose a file, and not a folder.`));
    reader.readAsDataURL(file);
  });
}

/** @typedef {"portfolio" | "budget"} Kind */
/** @typedef {"holdings" | "lots" | "cash" | "accounts" | "tickers" | "categories" | "budget/categories"} Correctable */

export const api = {
  /** @type {() => Promise<Api["Session"] | null>} */
  session: () => send("GET", path`session`),
  /** @type {(secret: string) => Promise<void>} */
  signIn: (secret) => send("POST", path`session`, undefined, { Authorization: `Bearer ${secret}` }),
  /** @type {() => Promise<void>} */
  signOut: () => send("DELETE", path`session`),
  /** @type {() => Promise<Api["Profile"] | null>} */
  profile: () => send("GET", path`profile`),
  /** @type {(profile: Record<string, string>) => Promise<void>} */
  setProfile: (profile) => send("PUT", path`profile`, profile),
  /** @type {() => Promise<Api["Household"]>} */
  household: () => send("GET", path`household`),
  /** @type {() => Promise<Api["InvestmentAccount"][]>} */
  importedAccounts: () => send("GET", path`household/imported`),
  /** @type {() => Promise<Api["SavedPlan"][]>} */
  plans: () => send("GET", path`plans`),
  /** @type {(version: number) => Promise<Api["PlanView"]>} */
  plan: (version) => send("GET", path`plans/${version}`),
  /** @type {(version: number) => Promise<void>} */
  deletePlan: (version) => send("DELETE", path`plans/${version}`),
  /** @type {() => Promise<Api["SecContact"]>} */
  secContact: () => send("GET", path`sec-contact`),
  /** @type {(contact: string) => Promise<Api["SecContact"]>} */
  setSecContact: (contact) => send("PUT", path`sec-contact`, { contact }),
  /** @type {() => Promise<void>} */
  eraseData: () => send("DELETE", path`data`),

  /** @type {() => Promise<Api["Conversation"][]>} */
  conversations: () => send("GET", path`conversations`),
  /** @type {(id: string) => Promise<Api["Thread"]>} */
  conversation: (id) => send("GET", path`conversations/${id}`),
  /** @type {(id: string) => Promise<void>} */
  deleteConversation: (id) => send("DELETE", path`conversations/${id}`),
  /** @type {(request: TurnRequest, conversation?: string) => Promise<Api["TurnView"]>} */
  startTurn: (request, conversation) => send("POST", path`turns`, { request, conversation }),
  /** @type {(turn: Api["TurnView"]) => Promise<void>} */
  stopTurn: (turn) => send("POST", path`conversations/${turn.conversation}/turns/${turn.id}/stop`),

  /** @type {() => Promise<Api["Covered"][]>} */
  covered: () => send("GET", path`reports`),
  /** @type {(ticker: string) => Promise<Api["SavedReport"][]>} */
  versions: (ticker) => send("GET", path`reports/${ticker}`),
  /** @type {(ticker: string) => Promise<void>} */
  deleteReport: (ticker) => send("DELETE", path`reports/${ticker}`),
  /** @type {(ticker: string, version: number) => Promise<Api["ReportView"]>} */
  report: (ticker, version) => send("GET", path`reports/${ticker}/${version}`),
  /** @type {(ticker: string, version: number, overrides: Record<string, number>) => Promise<Api["ReportView"]>} */
  whatIf: (ticker, version, overrides) => send("POST", path`reports/${ticker}/${version}/what-if`, { overrides }),
  /** @type {(ticker: string, version: number, overrides: Record<string, number>) => Promise<number>} */
  saveWhatIf: (ticker, version, overrides) =>
    send("POST", path`reports/${ticker}/${version}/what-if/versions`, { overrides }),
  /** @type {(ticker: string, version: number, overrides: Record<string, number>) => Promise<Blob>} */
  whatIfMarkdown: (ticker, version, overrides) =>
    send("POST", path`reports/${ticker}/${version}/what-if/markdown`, { overrides }),
  /** @type {(ticker: string, version: number, since: number) => Promise<Api["AnswerView"]>} */
  changes: (ticker, version, since) => send("GET", path`reports/${ticker}/${version}/changes/${since}`),

  /** @type {() => Promise<Api["Documents"]>} */
  documents: () => send("GET", path`documents`),
  /** @type {(ticker: string, file: Api["NewDocument"]) => Promise<Api["Document"]>} */
  addDocument: (ticker, file) => send("POST", path`documents/${ticker}`, file),
  /** @type {(ticker: string, name: string) => Promise<void>} */
  removeDocument: (ticker, name) => send("DELETE", path`documents/${ticker}?name=${name}`),

  /** @type {() => Promise<Api["WatchedView"][]>} */
  watchlist: () => send("GET", path`watchlist`),
  /** @type {(ticker: string) => Promise<void>} */
  watch: (ticker) => send("PUT", path`watchlist/${ticker}`),
  /** @type {(ticker: string) => Promise<void>} */
  unwatch: (ticker) => send("DELETE", path`watchlist/${ticker}`),
  /** @type {() => Promise<void>} */
  markSeen: () => send("POST", path`watchlist/seen`),
  /** @type {() => Promise<Api["Check"]>} */
  checkWatchlist: () => send("POST", path`watchlist/check`),
  /** @type {() => Promise<Api["AnswerView"]>} */
  trackRecord: () => send("GET", path`track-record`),

  /** @type {() => Promise<Api["Tool"][]>} */
  tools: () => send("GET", path`tools`),
  /** @type {(name: string, args?: Record<string, unknown>, signal?: AbortSignal) => Promise<Api["AnswerView"]>} */
  run: (name, args = {}, signal) => send("POST", path`tools/${name}`, args, {}, signal),

  /** @type {(kind: Kind) => Promise<Api["Ledger"]>} */
  ledger: (kind) => send("GET", path`ledger/${kind}`),
  /** @type {(kind: Kind, upload: Upload) => Promise<Api["Preview"]>} */
  preview: (kind, upload) => send("POST", path`ledger/${kind}/preview`, upload),
  /** @type {(kind: Kind, upload: Upload) => Promise<Api["Imported"]>} */
  importFile: (kind, upload) => send("POST", path`ledger/${kind}/imports`, upload),
  /** @type {(kind: Kind, id: number) => Promise<void>} */
  undo: (kind, id) => send("DELETE", path`ledger/${kind}/imports/${id}`),
  /** @type {(what: Correctable, change: object) => Promise<void>} */
  correct: (what, change) => send("POST", `api/${what}`, change),
  /** @type {() => Promise<Api["Overview"]>} */
  portfolio: () => send("GET", path`portfolio`),
  /** @type {() => Promise<Api["Worth"]>} */
  worth: () => send("GET", path`portfolio/worth`),
  /** @type {(convert: boolean) => Promise<Api["Year"][]>} */
  years: (convert) => send("GET", path`portfolio/years?convert=${String(convert)}`),
  /** @type {(search: object) => Promise<Api["Activity"]>} */
  activity: (search) => send("GET", path`portfolio/activity` + queryOf(search)),
  /** @type {() => Promise<Api["BudgetOverview"]>} */
  budget: () => send("GET", path`budget`),
  /** @type {(search: object) => Promise<Api["Page"]>} */
  transactions: (search) => send("GET", path`transactions` + queryOf(search)),
  /** @type {(id: string, categories: Record<string, number | null>) => Promise<void>} */
  sort: (id, categories) => send("PUT", path`transactions/${id}`, { categories }),
  /** @type {(phrase: string) => Promise<void>} */
  removeRule: (phrase) => send("DELETE", path`budget/rules?phrase=${phrase}`),
  /** @type {(name: string) => Promise<void>} */
  removeCategory: (name) => send("DELETE", path`budget/categories?name=${name}`),

  /** @type {() => Promise<Api["Analyst"][]>} */
  analysts: () => send("GET", path`analysts`),
  /** @type {() => Promise<Api["SourceState"][]>} */
  sources: () => send("GET", path`sources`),
  /** @type {(query: string) => Promise<Api["Match"][]>} */
  search: (query) => send("GET", path`securities?query=${query}`),
  /** @type {(ticker: string) => Promise<Api["PriceHistory"]>} */
  prices: (ticker) => send("GET", path`securities/${ticker}/prices`),
};

/**
 * Watch a turn until it ends. The browser reconnects by itself, and each event holds the whole turn.
 * @param {Api["TurnView"]} turn
 * @param {(turn: Api["TurnView"]) => void} onChange
 * @param {AbortSignal} signal Stops the watching, and not the turn.
 * @returns {Promise<Api["TurnView"]>}
 */
export function follow(turn, onChange, signal) {
  return new Promise((resolve, reject) => {
    if (signal.aborted) return;
    const source = new EventSource(path`conversations/${turn.conversation}/turns/${turn.id}`);
    signal.addEventListener("abort", () => source.close());
    source.onmessage = (event) => {
      /** @type {Api["TurnView"]} */
      const now = JSON.parse(event.data);
      onChange(now);
      if (now.state === "running") return;
      source.close();
      resolve(now);
    };
    source.onerror = () => {
      if (source.readyState !== EventSource.CLOSED) return;
      reject(new ApiError(0, "The connection to this answer was lost. Reload the page to pick it up again."));
    };
  });
}
