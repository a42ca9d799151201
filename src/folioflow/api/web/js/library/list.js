// A collection's documents, a page of them at a time.
import { addressOf, collectionUrl, readAddress } from "../address.js";
import { json, recovering } from "../api.js";
import { byId, reporting, setText, shortcut } from "../dom.js";
import { counted } from "../words.js";
import { askForReviewKey, collectionName, collectionState, fetchCollections, isForbidden, markCollection } from "./collections.js";
import { filtersOf, showFilters, stopTyping } from "./filters.js";
import { pauseAfter } from "./following.js";
import { countQueue, startQueue } from "./queue.js";
import { drawRow } from "./row.js";

const PAGE_ROWS = 50;
let [showing, shownUrl, shownQuery, shownRows, openedId] = [];

export function closeList() {
  showing?.abort();
  stopTyping();
  byId("library").hidden = true;
}

export function showList({ listUrl, query }) {
  showing?.abort();
  const { signal } = (showing = new AbortController());
  const isNew = byId("library").hidden || listUrl !== shownUrl;
  byId("library").hidden = false;
  if (listUrl !== shownUrl) clear();
  // Typing or paging keeps the focus where it is.
  if (isNew && !byId("filters").contains(document.activeElement)) byId("collection-name").focus({ preventScroll: true });
  addEventListener("keydown", reporting(press), { signal });
  recovering(() => follow(listUrl, query, isNew, signal).catch(explainRefusal), byId("library-problem"), signal);
}

/** Shows the list, and again whenever the counts show that a run or a reviewer has changed the collection. */
async function follow(listUrl, query, isNew, signal) {
  byId("documents").ariaBusy = "true";
  const url = listUrl ?? (await firstCollection(signal));
  shownUrl = url;
  markCollection(url);
  showFilters(url, query);
  const load = (isBack) => loadDocuments(url, filtersOf(query, { withOffset: true }), isBack, signal);
  let indexing = await load(isNew);
  await loadHeader(url, signal);
  // Those counts may be newer than the list, so the first round loads it whatever they say.
  for (let before = null; ; ) {
    await pauseAfter({ indexing }, signal);
    const counts = await loadHeader(url, signal);
    if (indexing || counts !== before) indexing = await load(false);
    before = counts;
  }
}

async function firstCollection(signal) {
  for (;;) {
    const { collections, indexing } = await fetchCollections(signal);
    const first = collections.find(({ name }) => name === "default") ?? collections[0];
    if (first) return collectionUrl(first.name);
    if (!indexing) setText(byId("listed").firstChild, "There are no results here yet.");
    await pauseAfter({ indexing }, signal);
  }
}

function clear() {
  for (const part of ["collection-state", "library-problem", "documents"]) byId(part).textContent = "";
  for (const part of ["start-queue", "filters", "pager", "clear-filters"]) byId(part).hidden = true;
  byId("collection-name").textContent = "Library";
  byId("listed").firstChild.textContent = "Loading…";
  shownUrl = null;
}

function explainRefusal(error) {
  if (error.name === "AbortError" || error.isOutage) throw error;
  for (const part of [byId("listed").firstChild, byId("documents")]) part.textContent = "";
  byId("pager").hidden = true;
  byId("filters").hidden = isForbidden(error);
  throw isForbidden(error) ? askForReviewKey(byId("library-problem")) : error;
}

/** Resolves with the counts that it shows. */
async function loadHeader(url, signal) {
  const [{ collections }, left] = await Promise.all([fetchCollections(signal), countQueue(url, signal)]);
  const collection = collections.find(({ name }) => collectionUrl(name) === url);
  if (!collection) return;
  document.title = `${collection.name} · folioflow`;
  byId("collection-name").textContent = collectionName(collection.name);
  byId("collection-state").textContent = collectionState(collection);
  byId("start-queue").hidden = !left;
  // The queue has the whole collection, whatever the filters.
  const scope = filtersOf(readAddress().query).size ? " in the whole collection" : "";
  setText(byId("start-queue").firstChild, `Review ${counted(left, "block")}${scope}`);
  return `${collectionState(collection)} ${left}`;
}

/** Resolves with whether the server is still reading the library, so that the list may be incomplete. */
async function loadDocuments(url, query, isBack, signal) {
  const { total, documents, indexing } = await json(`${url}/documents?${query}&limit=${PAGE_ROWS}`, { signal });
  const offset = Number(query.get("offset"));
  const last = Math.ceil(total / PAGE_ROWS);
  const pageAt = (number) => addressOf(url, query, { offset: (Math.max(1, Math.min(number, last)) - 1) * PAGE_ROWS || null });
  // The list has become shorter since the address was made.
  if (offset && !documents.length && !indexing) location.replace(pageAt(last));
  showPager(Math.floor(offset / PAGE_ROWS) + 1, last, pageAt);

  const isFiltered = filtersOf(query).size > 0;
  const range = last > 1 ? `${(offset + 1).toLocaleString()}–${(offset + documents.length).toLocaleString()} of ` : "";
  const none = isFiltered ? "No document matches" : "This collection has no documents";
  const more = indexing ? " so far. The library is still being read…" : "";
  setText(byId("listed").firstChild, (total ? range + counted(total, "document") : none) + more);
  Object.assign(byId("clear-filters"), { href: `#${url}`, hidden: !isFiltered });
  byId("library-problem").textContent = "";
  showRows(documents, url, query, isBack);
  return indexing;
}

function showPager(number, last, pageAt) {
  byId("pager").hidden = last < 2;
  Object.assign(byId("earlier"), { href: pageAt(number - 1), ariaDisabled: number === 1 });
  Object.assign(byId("later"), { href: pageAt(number + 1), ariaDisabled: number === last });
  if (document.activeElement !== byId("list-page")) byId("list-page").value = number;
  Object.assign(byId("list-page"), { max: last, onchange: ({ target }) => (location.hash = pageAt(Math.round(target.value))) });
  byId("list-pages").textContent = `of ${last.toLocaleString()}`;
}

/** Draws the rows. The focus stays on its document, and goes to the one that was open on the way back from it. */
function showRows(documents, url, query, isBack) {
  const focused = document.activeElement;
  const focusedId = isBack && focused === byId("collection-name") ? openedId : focused.closest("#documents li")?.dataset.id;
  const isOther = `${url}?${query}` !== shownQuery;
  shownQuery = `${url}?${query}`;
  const rows = JSON.stringify(documents);
  // Drawing the same rows again would lose a click or a selection.
  if (isOther || rows !== shownRows || !links().length) byId("documents").replaceChildren(...documents.map((doc) => drawRow(doc, url, query)));
  shownRows = rows;
  byId("documents").ariaBusy = null;
  if (isOther) byId("library").scrollTop = 0;
  const link = links().find((each) => each.parentNode.dataset.id === focusedId) ?? (focused.isConnected ? null : links()[0]);
  link?.focus({ preventScroll: !isBack });
}

const links = () => [...byId("documents").querySelectorAll("a")];

function step(direction) {
  const all = links();
  all[Math.max(0, all.indexOf(document.activeElement) + direction)]?.focus();
}

function press(event) {
  const isOnRow = byId("documents").contains(event.target);
  // The way from a search field into its results.
  const key = event.key === "ArrowDown" && event.target.type === "search" && event.target.form ? "j" : shortcut(event);
  const turn = (link) => byId("pager").hidden || byId(link).click();
  const action = {
    j: () => step(1),
    k: () => step(-1),
    ...(isOnRow && { ArrowDown: () => step(1), ArrowUp: () => step(-1) }),
    "]": () => turn("later"),
    "[": () => turn("earlier"),
    "/": () => byId("filters").elements.name.select(),
    q: () => startQueue(shownUrl),
    "?": () => byId("keys").showModal(),
  }[key];
  if (!action || !shownUrl) return;
  event.preventDefault();
  return action();
}

byId("documents").addEventListener("click", ({ target }) => (openedId = target.closest("li")?.dataset.id));
byId("list-page").onfocus = ({ target }) => target.select();
byId("start-queue").onclick = reporting(() => startQueue(shownUrl));
