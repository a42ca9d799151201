// A document of the library, on the same screen as a job.
import { showDownloads } from "../actions.js";
import { addressOf, readAddress } from "../address.js";
import { json, recovering } from "../api.js";
import { byId, reporting, setText, shortcut } from "../dom.js";
import { showFacts } from "../facts.js";
import { openResult, showName } from "../result.js";
import { cause, counted, documentState } from "../words.js";
import { askForReviewKey, documentName, isForbidden, isOfJobs, loadCollections, markCollection } from "./collections.js";
import { filtersOf } from "./filters.js";
import { showOutdated } from "./outdated.js";
import { moveOn, showQueue } from "./queue.js";

const [NO_DOCUMENT, DAMAGED] = [404, 409];

/** Shows the document of an address, and returns its viewer. */
export function openDocument({ path: url, listUrl, query }) {
  const back = { href: addressOf(listUrl, filtersOf(query, { withOffset: true })), ariaLabel: "All documents" };
  const viewer = openResult(url, back, { url, onSaved: (...saved) => reporting(() => onSaved(...saved))() });
  const { signal } = viewer;
  let hasImages;

  async function load() {
    const get = (path) => json(`${url}${path}`, { signal });
    const [doc, { pages = [], error }] = await Promise.all([get(""), get("/pages").catch(asDamaged)]).catch(explain);
    const { corrections = [], error: other } = doc.outdated_corrections ? await get("/corrections").catch(asDamaged) : {};
    // The viewer keeps the form in which it was built.
    hasImages ??= doc.has_page_images && doc.source_state === "present";
    // An upload's source is the server's own copy of it, whose path would mean nothing to the reader.
    const source = isOfJobs(listUrl) ? null : doc.source;
    showHeader({ ...doc, name: documentName(doc.name, listUrl), source, error: doc.error ?? error ?? other }, url, pages.length > 0, hasImages);
    viewer.show({ ...doc, has_page_images: hasImages }, pages);
    showOutdated(corrections.filter(({ block }) => block === null), viewer, refresh);
  }

  const refresh = () => recovering(load, byId("job-problem"), signal);

  async function onSaved(page, index, _block, { isUndo } = {}) {
    const flagged = () => viewer.spreads.find(({ number }) => number === page).note.flagged;
    const [before, cursor] = [flagged(), readAddress().query.get("queue")];
    loadCollections();
    await refresh();
    if (cursor && !isUndo && flagged() < before) await moveOn(cursor, { page, block: index });
    else showQueue(readAddress());
  }

  markCollection(listUrl);
  signal.addEventListener("abort", () => markCollection(null));
  addEventListener("keydown", (event) => shortcut(event) === "l" && byId("back").click(), { signal });
  refresh();
  return viewer;
}

const asDamaged = (error) => (error.status === DAMAGED ? { error: error.message } : Promise.reject(error));

function explain(error) {
  if (isForbidden(error)) throw askForReviewKey(byId("job-problem"));
  throw error.status === NO_DOCUMENT ? new Error("There is no such document. It may have been deleted.") : error;
}

function showHeader(doc, url, hasPages, hasImages) {
  showName(doc.name);
  byId("job-state").dataset.status = doc.status;
  setText(byId("job-state"), [documentState(doc), doc.corrections && counted(doc.corrections, "correction")].filter(Boolean).join(" · "));
  const isEarlier = hasPages && ["refused", "failed"].includes(doc.status);
  setText(byId("job-problem"), doc.error ? `${cause(doc.error)}${isEarlier ? " This is an earlier result." : ""}` : "");
  const loss = doc.has_page_images && !hasImages ? " Only the text that was read from it can be shown." : "";
  setText(byId("source-note"), hasPages && doc.source_note ? cause(doc.source_note) + loss : "");
  showFacts({ properties: doc, metadata: doc.metadata, source: doc.source });
  showDownloads(doc.name, hasPages ? { markdown: `${url}/markdown`, json: `${url}/json` } : {});
}
