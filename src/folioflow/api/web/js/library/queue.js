// The review queue: stepping through the flagged blocks of a whole collection. The address has its cursor as `queue`.
import { addressOf, readAddress } from "../address.js";
import { json, recovering } from "../api.js";
import { byId, reporting, setText, shortcut, toast } from "../dom.js";
import { filtersOf } from "./filters.js";
import { pauseAfter } from "./following.js";

let turn = Promise.resolve();
let [counting, arriving, lastStep] = [];

const fetchOne = (listUrl, from, signal) => json(`${listUrl}/queue?${new URLSearchParams({ ...from, limit: 1 })}`, { signal });

export const countQueue = async (listUrl, signal) => (await fetchOne(listUrl, {}, signal)).total;

export async function startQueue(listUrl) {
  const found = await fetchOne(listUrl);
  if (found.total) goTo(listUrl, found);
  else toast(found.indexing ? "Nothing to review has been found yet. The library is still being read." : "Nothing in this collection needs review.");
}

/** Shows the queue's bar if the address is in the queue. */
export function showQueue({ listUrl, docId, query }) {
  counting?.abort();
  const found = arriving;
  arriving = null;
  const isOn = Boolean(docId && query.get("queue"));
  byId("queue").hidden = !isOn;
  if (!isOn) {
    byId("queue-left").textContent = "";
    byId("last-saved").hidden = true;
    return;
  }
  followCount(listUrl, found);
}

/** Moves on from a block that has been settled, unless the reviewer has left `cursor` already. */
export async function moveOn(cursor, place) {
  const address = readAddress();
  if (address.query.get("queue") !== cursor) return showQueue(address);
  // Both this link and the browser's Back lead to the block, where the correction can be undone.
  const href = addressOf(address.path, address.query, place);
  history.replaceState(null, "", href);
  Object.assign(byId("last-saved"), { href, hidden: false });
  followCount(address.listUrl);
  await step("after");
}

/** Shows how many blocks are left, and keeps asking. `first` saves the first request. */
function followCount(listUrl, first) {
  counting?.abort();
  const { signal } = (counting = new AbortController());
  const position = first?.items[0]?.position;
  const follow = async () => {
    for (let found = first; ; found = null) {
      found ??= await fetchOne(listUrl, {}, signal);
      // Blocks that were found or settled meanwhile may lie on either side.
      showLeft(found, found.total === first?.total && position);
      await pauseAfter(found, signal);
    }
  };
  recovering(follow, byId("queue-left"), signal);
}

function showLeft({ total, indexing }, position) {
  const left = `${position ? `${position.toLocaleString()} of ` : ""}${total.toLocaleString()} left to review`;
  setText(byId("queue-left"), `${total ? left : "Nothing is left to review"}${indexing ? " so far" : ""}`);
  byId("queue").classList.toggle("done", !total);
}

function goTo(listUrl, found) {
  const [{ doc_id, page, block, cursor }] = (arriving = found).items;
  const filters = filtersOf(readAddress().query, { withOffset: true });
  const address = addressOf(`${listUrl}/documents/${doc_id}`, filters, { queue: cursor, page, block });
  // The same address still has to bring its block back into view.
  if (address === location.hash) dispatchEvent(new HashChangeEvent("hashchange", { oldURL: location.href }));
  else location.hash = address;
}

/** Steps to the block "after" or "before" the cursor. Steps are taken in turn, so that no key press is lost. */
function step(side) {
  const take = async () => {
    const { listUrl, query } = readAddress();
    const cursor = query.get("queue");
    if (!cursor) return;
    // The reviewer may go elsewhere meanwhile.
    const hasLeft = () => readAddress().query.get("queue") !== cursor;
    let found = await fetchOne(listUrl, { [side]: cursor });
    // The end of what has been read is not the end of the queue.
    while (found.indexing && !found.items.length) {
      if (hasLeft() || lastStep !== take) return;
      toast("Looking for more. The library is still being read…");
      await pauseAfter(found);
      found = await fetchOne(listUrl, { [side]: cursor });
    }
    const wraps = found.total && !found.items.length && side === "after";
    if (wraps) found = await fetchOne(listUrl);
    if (hasLeft()) return;
    if (wraps) toast("That was the end of the queue. This is the first block that is left.");
    if (found.items.length) goTo(listUrl, found);
    else if (found.total) toast("No earlier block needs review.");
    else followCount(listUrl, found);
  };
  lastStep = take;
  return (turn = turn.then(take, take));
}

function leave() {
  const { path, query } = readAddress();
  location.hash = addressOf(path, query, { queue: null });
}

function press(event) {
  const { listUrl, docId, query } = readAddress();
  const keys = query.get("queue") ? { n: () => step("after"), p: () => step("before"), q: leave } : { q: () => startQueue(listUrl) };
  const action = docId && keys[shortcut(event)];
  if (!action) return;
  // The viewer listens further out, and has the same keys for stepping within the document.
  event.stopPropagation();
  return action();
}

document.addEventListener("keydown", reporting(press));
byId("queue-on").onclick = reporting(() => step("after"));
byId("queue-back").onclick = reporting(() => step("before"));
byId("leave-queue").onclick = leave;
