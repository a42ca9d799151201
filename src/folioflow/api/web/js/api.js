// Requests to the job API. Paths are relative, so that the page works behind a proxy's prefix too.
import { pause, setText } from "./dom.js";
import { sentence } from "./words.js";

const KEY = "folioflow-key";
const RETRY_MILLISECONDS = 2000;
let waiting;

export const key = {
  get: () => localStorage.getItem(KEY),
  set: (value) => localStorage.setItem(KEY, value),
  forget: () => localStorage.removeItem(KEY),
};

// A header value holds one byte per character, so encode the key as UTF-8 first.
export const authorization = (value = key.get()) => `Bearer ${String.fromCharCode(...new TextEncoder().encode(value))}`;

/** Waits until the server answers, and then fires "server-back", on which what failed to load is tried again. */
async function waitForServer() {
  do await pause(RETRY_MILLISECONDS);
  while (!(await fetch("./health").catch(() => null))?.ok);
  waiting = null;
  dispatchEvent(new Event("server-back"));
}

function outage(message, status) {
  waiting ??= waitForServer();
  return Object.assign(new Error(message), { status, isOutage: true });
}

export const unreachable = () => outage("The server did not answer.");

function refusal(status, body) {
  if (status === 401) dispatchEvent(new Event("key-refused"));
  const detail = body?.detail ?? `the server answered ${status}`;
  const message = Array.isArray(detail) ? detail.map((problem) => problem.msg).join("; ") : detail;
  if (status >= 500) return outage(`${sentence(message)}.`, status);
  return Object.assign(new Error(`${sentence(message)}.`), { status, detail: message });
}

export async function request(path, options = {}) {
  const headers = { Authorization: authorization(), ...options.headers };
  const reply = await fetch(`.${path}`, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : unreachable();
  });
  if (!reply.ok) throw refusal(reply.status, await reply.json().catch(() => null));
  return reply;
}

export const json = async (path, options) => (await request(path, options)).json();

/** Runs `load`, and puts its error into the element `problem`. After an outage, it runs again once the server is back. */
export async function recovering(load, problem, signal) {
  try {
    await load();
  } catch (error) {
    if (signal.aborted) return;
    setText(problem, error.isOutage ? `${error.message} Trying again.` : error.message);
    if (error.isOutage) addEventListener("server-back", () => recovering(load, problem, signal), { once: true, signal });
  }
}

/**
 * Uploads a file with XMLHttpRequest, because `fetch` cannot report upload progress.
 * The signal stops it only while bytes are left to send. After that the server makes a job, and the caller must get it.
 */
export function upload(path, file, signal, onProgress) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const sending = Object.assign(new XMLHttpRequest(), {
      responseType: "json",
      onload: () => (sending.status === 202 ? resolve(sending.response) : reject(refusal(sending.status, sending.response))),
      onerror: () => reject(unreachable()),
      onabort: () => reject(signal.reason),
    });
    signal.onabort = () => sending.abort();
    sending.upload.onload = () => (signal.onabort = null);
    sending.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    sending.open("POST", `.${path}`);
    sending.setRequestHeader("Authorization", authorization());
    const form = new FormData();
    form.append("file", file);
    sending.send(form);
  });
}
