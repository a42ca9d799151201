// One document in the list.
import { addressOf } from "../address.js";
import { element } from "../dom.js";
import { patternOf } from "../finder.js";
import { cause, counted, documentState, outdated } from "../words.js";
import { documentName } from "./collections.js";
import { addMetadata } from "./filters.js";

const MOST_METADATA = 6;

/** Draws a row. Its link keeps the list's `query`, for the way back. */
export function drawRow(doc, listUrl, query) {
  const href = addressOf(`${listUrl}/documents/${doc.doc_id}`, query, { page: doc.match?.page, block: doc.match?.block });
  const state = element("span", { className: "hint" }, documentState(doc));
  state.dataset.status = doc.status;
  const badges = [
    badge("review", doc.flagged_blocks && `${counted(doc.flagged_blocks, "block")} to review`, doc.flags.join(", ")),
    badge("corrected", doc.corrections && counted(doc.corrections, "correction")),
    badge("outdated", doc.outdated_corrections && outdated(doc.outdated_corrections)),
  ];
  const row = element(
    "li",
    {},
    element("a", { className: "name", href }, documentName(doc.name, listUrl)),
    element("div", { className: "states" }, badges, state),
    doc.title && element("p", { className: "hint heading", dir: "auto" }, doc.title),
    doc.error && element("p", { className: "problem" }, cause(doc.error)),
    doc.match && element("p", { className: "snippet" }, element("span", { className: "hint" }, `Page ${doc.match.page}`), snippet(doc.match.snippet, query.get("text"))),
    Object.keys(doc.metadata).length > 0 && element("p", { className: "pairs" }, Object.entries(doc.metadata).slice(0, MOST_METADATA).map(pair)),
  );
  row.dataset.id = doc.doc_id;
  return row;
}

const badge = (kind, text, title = "") => (text ? element("span", { className: `badge ${kind}`, title }, text) : null);

function snippet(text, searched) {
  const pieces = text.split(new RegExp(`(${patternOf(searched).source})`, "iu"));
  return element("bdi", {}, pieces.map((piece, index) => (index % 2 ? element("mark", {}, piece) : piece)));
}

/** A shortcut to the filter above the list, and so not in the tab order. */
function pair([key, value]) {
  const text = `${key}=${value}`;
  return element("button", { className: "chip", tabIndex: -1, title: `Show only ${text}`, onclick: () => addMetadata(text) }, text);
}
