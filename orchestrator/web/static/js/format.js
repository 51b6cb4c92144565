// Dates and names. Facts arrive already written out by the server, so that they read the same as in the terminal.

/** @param {string} iso A date with no time is the same day in every time zone. */
export function day(iso) {
  const zone = iso.length === 10 ? { timeZone: "UTC" } : {};
  return new Date(iso).toLocaleDateString(undefined, { dateStyle: "medium", ...zone });
}

/** "2026-03" as "March 2026". @param {string} iso @param {"long" | "short"} [length] */
export function month(iso, length = "long") {
  return new Date(iso).toLocaleDateString(undefined, { month: length, year: "numeric", timeZone: "UTC" });
}

/** @param {string} iso */
export function moment(iso) {
  return new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {number} seconds */
export function duration(seconds) {
  return seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
}

/** "data_analyst" as "Data analyst". @param {string} name */
export function words(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/** A file seldom tells a merger from a change of ticker, so the ledger has one kind for both. @param {string} kind */
export function tradeName(kind) {
  return kind === "merger" ? "Merger or new ticker" : words(kind);
}

/** "1 row", "2 rows". @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** A number with the noise of binary arithmetic taken off: 0.07 * 100 is 7. @param {number} value */
export function tidy(value) {
  return Number(value.toPrecision(12));
}
