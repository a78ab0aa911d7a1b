// Talking to the server. A refusal becomes a Problem, which carries the server's own words.

/**
 * A refusal is worded for any client. This names its place in words, and leaves out advice for the terminal.
 * @type {(text: string, path: string[]) => string}
 */
export function forThePage(text, path) {
  const place = path.filter((key) => !["creatures", "attacks", "actions", "options", "changes", "set"].includes(key));
  const placed = path.length
    ? text.replace(`${path.join(".")}: `, () => (place.length ? `${place.join(", ").replaceAll("_", " ")}: ` : ""))
    : text;
  const kept = placed.split(/(?<=[.?] )/).filter((sentence) => !/(^|[ `(])--[a-z]{2}|`thwack (?!serve)/.test(sentence));
  const plain = (kept.length ? kept.join("") : placed).trimEnd();
  return plain.replace(/`([^`]+?)(?: = true)?`/g, (_, key) => `“${key.replaceAll("_", " ")}”`);
}

export class Problem extends Error {
  /**
   * @param {import("thwack-api").Refusal} refusal
   * @param {number} [status] None if the server never answered.
   */
  constructor({ error, path = [], problem = error }, status) {
    super(forThePage(error, path));
    this.path = path;
    this.problem = forThePage(problem, []);
    this.status = status;
  }
}

/** The status of an action that was meant for an earlier revision. */
export const STALE = 409;

/** The server sends a heartbeat every two seconds, so this much silence means that the connection has stalled. */
const SILENCE_MILLISECONDS = 5000;

const UNREACHABLE = { error: "Thwack cannot be reached. Is it still running?" };

// A browser sends a cookie to every port of a host, but keeps its storage apart for each.
const keptAs = () => (location.pathname.startsWith("/players/") ? "seat key" : "token");

/** The game master's token, or on the players' page a seat's key, goes with each later request. @param {string} token */
export const keepToken = (token) => localStorage.setItem(keptAs(), token);
const token = () => localStorage.getItem(keptAs()) ?? "";

/**
 * An address with each inserted value escaped: at`/api/fights/${name}`.
 * @type {(parts: TemplateStringsArray, ...values: (string | number | boolean)[]) => string}
 */
export const at = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/**
 * @typedef {object} Options
 * @property {unknown} [body] Sent as JSON, unless it is a file.
 * @property {string} [method]
 * @property {AbortSignal} [signal]
 * @property {string} [accept]
 * @property {number} [seconds] How long to wait for the answer before the server counts as unreachable.
 */

/**
 * A connection can fail before an answer or in the middle of one. Only being cancelled is not that.
 * @param {AbortSignal} [signal]
 */
const unreachable = (signal) => (/** @type {unknown} */ error) =>
  Promise.reject(signal?.aborted ? error : new Problem(UNREACHABLE));

/** @type {(address: string, options?: Options) => Promise<Response>} */
export async function request(address, { body, method = body ? "POST" : "GET", signal, accept = "*/*", seconds } = {}) {
  const isFile = body instanceof Blob;
  const signals = [signal ?? [], seconds ? AbortSignal.timeout(seconds * 1000) : []].flat();
  const response = await fetch(address, {
    method,
    signal: signals.length > 1 ? AbortSignal.any(signals) : signals[0],
    headers: {
      accept,
      "content-type": isFile ? "application/octet-stream" : "application/json",
      ...(token() && { authorization: `Bearer ${token()}` }),
    },
    body: isFile ? body : JSON.stringify(body),
  }).catch(unreachable(signal));
  if (!response.ok) throw new Problem(await response.json().catch(unreachable(signal)), response.status);
  return response;
}

/** @type {(address: string, options?: Options) => Promise<any>} */
export const call = async (address, options) =>
  (await request(address, options)).json().catch(unreachable(options?.signal));

/**
 * For a list of what is stored: `empty` in a browser with no token, which can still ask the lab's questions.
 * @type {(empty: unknown, address: string) => Promise<any>}
 */
export const callOr = (empty, address) =>
  call(address).catch((problem) => (problem.status === 401 ? empty : Promise.reject(problem)));

/**
 * Ask a long question, and hear of its progress. Aborting `signal` stops the work on the server.
 * @param {string} address
 * @param {Options & {onProgress?: (progress: {done: number, total: number}) => unknown}} options
 * @returns {Promise<any>}
 */
export async function follow(address, { body, signal, onProgress }) {
  const response = await request(address, { body, signal, accept: "application/x-ndjson" });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; reader && !(chunk = await reader.read().catch(unreachable(signal))).done;) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const message of lines.map((line) => JSON.parse(line))) {
      if (message.error) throw new Problem(message);
      if (message.result) return message.result;
      onProgress?.(message.progress);
    }
  }
  throw new Problem(UNREACHABLE);
}

/**
 * For a question that is asked again and again: each `next()` cancels the one before, and gives a new signal.
 * @param {AbortSignal} whileOpen
 */
export function latestOnly(whileOpen) {
  let controller = new AbortController();
  const cancel = () => controller.abort();
  whileOpen.addEventListener("abort", cancel);
  return {
    cancel,
    next() {
      cancel();
      controller = new AbortController();
      if (whileOpen.aborted) cancel();
      return controller.signal;
    },
  };
}

/**
 * Hear each event from `address`. A browser allows few connections to one server, so a hidden tab lets go of its own.
 * @param {string} address
 * @param {object} listeners
 * @param {(event: any) => unknown} listeners.onEvent
 * @param {(state: "live" | "lost" | "refused") => unknown} listeners.onConnection
 * @param {() => unknown} [listeners.onHeartbeat]
 * @param {AbortSignal} [listeners.signal]
 */
export function watch(address, { onEvent, onConnection, onHeartbeat, signal }) {
  /** @type {EventSource | undefined} */
  let source;
  let timer = 0;
  function disconnect() {
    clearTimeout(timer);
    source?.close();
  }
  function giveUp() {
    onConnection(source?.readyState === EventSource.CLOSED ? "refused" : "lost");
    disconnect();
    timer = setTimeout(connect, 1000);
  }
  function expectMore() {
    clearTimeout(timer);
    timer = setTimeout(giveUp, SILENCE_MILLISECONDS);
  }
  function connect() {
    disconnect();
    if (document.hidden) return;
    source = new EventSource(address + at`?token=${token()}`); // It can send no header.
    source.onopen = () => onConnection("live");
    source.onmessage = (event) => (expectMore(), onEvent(JSON.parse(event.data)));
    source.addEventListener("heartbeat", () => (expectMore(), onHeartbeat?.()));
    source.onerror = giveUp;
    expectMore();
  }
  document.addEventListener("visibilitychange", connect, { signal });
  signal?.addEventListener("abort", disconnect);
  if (!signal?.aborted) connect();
}
