// Requests to the agent. The token travels in a header: a cookie would go to every port of the box.

const TOKEN = "presswear-token";

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => localStorage.getItem(TOKEN) !== null;

/** Anything but printable ASCII cannot be a token, and would make `fetch` throw. */
export const keepToken = (token) => localStorage.setItem(TOKEN, token.trim().replace(/[^!-~]/g, "?"));

async function request(path, patienceMs, options = {}) {
  const headers = { ...options.headers };
  if (hasToken()) headers.authorization = `Bearer ${localStorage.getItem(TOKEN)}`;
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), patienceMs);
  try {
    const response = await fetch(`api/${path}`, { ...options, headers, signal: limit.signal });
    if (!response.ok) throw new Refusal(response.status, await response.text());
    return await response.json();
  } finally {
    clearTimeout(timer);
  }
}

export const get = (path) => request(path, 8000);

/** Always gives a reply. The agent applies an id once, so a command may be sent again. */
export async function send(press, command) {
  const options = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(command) };
  try {
    return await request(`command?press=${encodeURIComponent(press)}`, 15000, options);
  } catch (error) {
    const message = error instanceof Refusal ? error.message : "The agent did not answer. Sending it again is safe.";
    return { ok: false, message };
  }
}

export const newId = () => `page-${crypto.getRandomValues(new Uint32Array(3)).join("-")}`;
