// Edits that are not saved yet. The browser keeps them, and lists those that are out of sight.
import { copy } from "../clipboard.js";
import { byId, element, reporting, setText } from "../dom.js";
import { forSpreadsheet } from "../tables.js";
import { counted } from "../words.js";
import { textOf } from "./edits.js";

const PREFIX = "folioflow-draft:";
// A large table takes too long to store at every key.
const STORE_MILLISECONDS = 300;
const EXCERPT_LETTERS = 80;

// A draft is `{name, page, version, edit}`, where `version` is that of the block when the edit began. Its key is the block's address.
const drafts = new Map(Object.keys(localStorage).filter((name) => name.startsWith(PREFIX)).flatMap(stored));
const unstored = new Set();
const inSight = new Set();
let timer;

function stored(name) {
  try {
    return [[name.slice(PREFIX.length), JSON.parse(localStorage.getItem(name))]];
  } catch {
    return [];
  }
}

export const draftAt = (address) => drafts.get(address);

export function keepDraft(address, draft) {
  drafts.set(address, draft);
  unstored.add(address);
  clearTimeout(timer);
  timer = setTimeout(store, STORE_MILLISECONDS);
}

export function dropDraft(address) {
  drafts.delete(address);
  unstored.delete(address);
  localStorage.removeItem(PREFIX + address);
  list();
}

/** Leaves a draft out of the list while its form is on screen, until the signal aborts. */
export function watchForm(form, address, signal) {
  const see = (isSeen) => {
    inSight[isSeen ? "add" : "delete"](address);
    list();
  };
  const watcher = new IntersectionObserver((entries) => see(entries.at(-1).isIntersecting));
  watcher.observe(form);
  signal.addEventListener("abort", () => {
    watcher.disconnect();
    see(false);
  });
}

/** Drafts hold documents' text, so they must not stay for the next person. Returns false if the user wants to keep them. */
export function discardDrafts() {
  if (drafts.size && !confirm(`Discard ${counted(drafts.size, "unsaved draft")} and sign out?`)) return false;
  [...drafts.keys()].forEach(dropDraft);
  return true;
}

function store() {
  for (const address of unstored) {
    try {
      localStorage.setItem(PREFIX + address, JSON.stringify(drafts.get(address)));
      unstored.delete(address);
    } catch {
      // The storage is full. The browser will ask before the page is left.
    }
  }
}

function list() {
  const away = [...drafts].filter(([address]) => !inSight.has(address));
  byId("drafts").hidden = !away.length;
  setText(byId("drafts").querySelector("summary"), counted(away.length, "unsaved draft"));
  byId("drafts").querySelector("ul").replaceChildren(...away.map(row));
}

function row([address, { name, page, edit }]) {
  const link = element("a", { href: `#${address}` }, element("bdi", {}, name), `, page ${page}`);
  link.onclick = () => {
    byId("drafts").open = false;
    // A link to the present address would do nothing.
    if (location.hash === link.hash) dispatchEvent(new Event("hashchange"));
  };
  const take = () => copy(edit.table ? forSpreadsheet(edit.table) : edit.text, "Draft");
  const discard = () => {
    dropDraft(address);
    dispatchEvent(new CustomEvent("draft-discarded", { detail: address }));
  };
  return element(
    "li",
    {},
    link,
    element("p", { className: "hint", dir: "auto" }, textOf(edit).slice(0, EXCERPT_LETTERS)),
    element("button", { onclick: reporting(take) }, "Copy"),
    element("button", { onclick: discard }, "Discard"),
  );
}

addEventListener("beforeunload", (event) => {
  store();
  if (unstored.size) event.preventDefault();
});
// A phone closes a tab without "beforeunload".
document.addEventListener("visibilitychange", store);
list();
