// The library's collections, in the side bar. Only a review key is shown any.
import { collectionUrl } from "../address.js";
import { json, recovering } from "../api.js";
import { byId, element, setText } from "../dom.js";
import { counted } from "../words.js";

const NOT_A_REVIEW_KEY = 403;
let [current, loading] = [];

export const isForbidden = (error) => error.status === NOT_A_REVIEW_KEY;

export function collectionState({ documents, needs_review }) {
  return `${counted(documents, "document")}${needs_review ? `, ${needs_review.toLocaleString()} to review` : ""}`;
}

/** Fetches the collections, shows them, and resolves with the server's answer. */
export async function fetchCollections(signal) {
  const library = await json("/library", { signal });
  const { collections } = library;
  const list = byId("collections").querySelector("ul");
  // They are updated in place, so that they keep the focus.
  collections.forEach((collection, index) => {
    const parts = ["name", "hint"].map((className) => element("span", { className }));
    const link = (list.children[index] ?? list.appendChild(element("li", {}, element("a", {}, parts)))).firstChild;
    link.href = `#${collectionUrl(collection.name)}`;
    setText(link.firstChild, collection.name);
    setText(link.lastChild, collectionState(collection));
  });
  while (list.children.length > collections.length) list.lastChild.remove();
  byId("collections").hidden = false;
  byId("collections").lastElementChild.textContent = "";
  markCollection(current);
  return library;
}

export function loadCollections() {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  const load = () => fetchCollections(signal).catch((error) => isForbidden(error) || Promise.reject(error));
  recovering(load, byId("collections").lastElementChild, signal);
}

export function markCollection(url) {
  current = url;
  for (const link of byId("collections").querySelectorAll("a")) link.ariaCurrent = link.hash === `#${url}` ? "page" : null;
}
