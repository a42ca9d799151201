// The library's collections, in the side bar. Only a review key is shown any.
import { collectionUrl } from "../address.js";
import { json, recovering } from "../api.js";
import { byId, element, setText } from "../dom.js";
import { counted } from "../words.js";
import { pauseAfter } from "./following.js";

const SHORT_NAME = 10;
let [current, loading, isOrdinaryKey] = [];

export const isForbidden = (error) => error.status === 403;

/** Offers to sign in again below the element `problem`, and returns the error to show in it. */
export function askForReviewKey(problem) {
  problem.after(Object.assign(byId("other-key"), { hidden: false }));
  return new Error("The library is shown only to a review key, and yours is not one.");
}

// Each API key has a collection for its jobs, in which a name starts with the job's id.
export const isOfJobs = (nameOrUrl) => /(^|\/)api-[0-9a-f]{16}$/.test(nameOrUrl);
export const collectionName = (name, letters) => (isOfJobs(name) ? `Uploads (${name.slice(0, letters)})` : name);
export const documentName = (name, listUrl) => (isOfJobs(listUrl) ? name.replace(/^[0-9a-f]{32}-/, "") : name);

export function collectionState({ documents, needs_review }) {
  const doubted = `${needs_review.toLocaleString()} ${needs_review === 1 ? "needs" : "need"} review`;
  return `${counted(documents, "document")}${needs_review ? `, ${doubted}` : ""}`;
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
    setText(link.firstChild, collectionName(collection.name, SHORT_NAME));
    setText(link.lastChild, collectionState(collection));
  });
  while (list.children.length > collections.length) list.lastChild.remove();
  byId("collections").hidden = false;
  byId("no-collections").hidden = collections.length > 0;
  byId("collections").lastElementChild.textContent = "";
  markCollection(current);
  return library;
}

export function loadCollections() {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  const load = async () => {
    try {
      // A list that is on screen fetches them for its own header.
      while (!isOrdinaryKey) await pauseAfter(byId("library").hidden ? await fetchCollections(signal) : {}, signal);
    } catch (error) {
      if (!(isOrdinaryKey = isForbidden(error))) throw error;
    }
  };
  recovering(load, byId("collections").lastElementChild, signal);
}

export function markCollection(url) {
  current = url;
  for (const link of byId("collections").querySelectorAll("a")) link.ariaCurrent = link.hash === `#${url}` ? "page" : null;
}
