// The page's address. Its path is that of the API, and its query has a list's filters and a place in a result:
// `#/jobs/ID?page=47&block=3`, `#/library/NAME?flag=unreadable` or `#/library/NAME/documents/ID?page=47&block=3`.

const JOB = /^\/jobs\/([0-9a-f]{32}(?:-\d+)?)$/;
const LIBRARY = /^\/library(?:\/([\w%][\w%.-]*)(?:\/documents\/(\w+))?)?\/?$/;
const PLACE = ["page", "block", "anchor", "box"];
// Browsers refuse to change the address as often as a fast scroll changes the page.
const SETTLE_MILLISECONDS = 150;
let timer;

export const collectionUrl = (name) => `/library/${encodeURIComponent(name)}`;

/** Returns the address's `path` and `query`, and the ids that it has. `listUrl` is the path of a collection. */
export function readAddress() {
  const [, path, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  const [, jobId] = path.match(JOB) ?? [];
  const [isLibrary, collection, docId] = path.match(LIBRARY) ?? [];
  const listUrl = collection && `/library/${collection}`;
  return { path: path.replace(/\/$/, ""), query: new URLSearchParams(query), jobId, isLibrary: Boolean(isLibrary), listUrl, docId };
}

/** Makes an address from a path and a query. `changes` are set in that query, or removed from it if they are empty. */
export function addressOf(path, query, changes = {}) {
  const made = new URLSearchParams(query);
  for (const [name, value] of Object.entries(changes)) {
    if (value || value === 0) made.set(name, value);
    else made.delete(name);
  }
  return `#${path}${made.size ? "?" : ""}${made}`;
}

/** Writes what `placeOf` returns into the address, with no new entry in the history. It is dropped if the address changes first. */
export function writePlace(url, placeOf) {
  const before = location.hash;
  const write = () => {
    const [{ path, query }, place] = [readAddress(), placeOf()];
    if (!place || path !== url || location.hash !== before) return;
    history.replaceState(null, "", addressOf(url, query, Object.fromEntries(PLACE.map((name) => [name, place[name]]))));
  };
  clearTimeout(timer);
  timer = setTimeout(write, SETTLE_MILLISECONDS);
}

/** Finds the block that a place names: by its index on the page, or by a chunk's `anchor` or `box`. */
export function blockAt(place, blocks) {
  if (place.has("block")) return blocks.findLast((block) => block.index <= Number(place.get("block")));
  if (place.has("anchor")) return blocks.find((block) => block.anchors.includes(place.get("anchor")));
  const box = place.get("box")?.split(",") ?? [];
  return blocks.find((block) => block.box.every((side, index) => Math.abs(side - box[index]) < 0.005));
}
