// Tying each region to its block, so that pointing at either shows the other.
import { copy } from "./clipboard.js";
import { reporting } from "./dom.js";
import { forSpreadsheet } from "./tables.js";

const DWELL_MILLISECONDS = 400;
let chosen, dwell;

// Scrolling with the pointer over the image does not count as hovering.
addEventListener("wheel", () => clearTimeout(dwell), { passive: true });

export const chosenBlock = () => (chosen?.block.isConnected ? chosen.block : null);

const announce = (block) => block.dispatchEvent(new Event("chosen", { bubbles: true }));

/** Makes a block one that can be chosen and copied. `mark` sets or clears a class on it. */
export function makeChoosable(block, read, mark = (name, isOn) => block.classList.toggle(name, isOn)) {
  block.dataset.index = read.index;
  // Moving about in its form must not scroll a zoomed page back to the region's corner.
  block.addEventListener("focusin", ({ target }) => (block === chosenBlock() && target.closest(".editor")) || announce(block));
  block.addEventListener("chosen", () => {
    chosen?.mark("chosen", false);
    chosen = { block, mark, box: String(read.box) };
    mark("chosen", true);
  });
  block.querySelector(".copy").onclick = reporting(() => (read.table ? copy(forSpreadsheet(read.table), "Table") : copy(read.text, "Text")));
}

export function link(region, block, read) {
  const mark = (name, isOn) => [region, block].forEach((side) => side.classList.toggle(name, isOn));
  // Someone who is editing moves between the image and the form, and both must stay where they were put.
  const isEdited = () => block.closest(".spread").querySelector(".editor");
  for (const side of [region, block]) {
    side.onpointerenter = (event) => {
      if (event.pointerType === "touch") return;
      mark("pointed", true);
      if (side === block && !isEdited()) revealInFrame(region);
    };
    side.onpointerleave = () => {
      mark("pointed", false);
      clearTimeout(dwell);
    };
  }
  region.onpointermove = () => {
    clearTimeout(dwell);
    if (isEdited()) return;
    dwell = setTimeout(() => revealBeside(region, block), DWELL_MILLISECONDS);
  };
  makeChoosable(block, read, mark);
  block.addEventListener("chosen", () => revealInFrame(region));
  region.onclick = () => choose(block);
}

/** Puts `blocks`, drawn from `reads`, in place of those in `parent`. The choice passes to the one with the same box. */
export function replaceBlocks(parent, blocks, reads) {
  const [before, focused] = [chosenBlock(), document.activeElement];
  parent.replaceChildren(...blocks);
  const heir = before && !before.isConnected && blocks[reads.findIndex(({ box }) => String(box) === chosen.box)];
  if (!heir) return;
  if (focused === before) heir.focus({ preventScroll: true });
  announce(heir);
}

export function choose(block, { keepsFocus } = {}) {
  if (!keepsFocus) block.focus({ preventScroll: true });
  block.scrollIntoView({ block: "nearest" });
  announce(block);
}

/** Scrolls the block into view, but only if the whole image is visible, so that the image does not move. */
function revealBeside(region, block) {
  const [frame, screen] = [".frame", "#spreads"].map((name) => region.closest(name)?.getBoundingClientRect());
  if (frame?.top >= screen?.top && frame.bottom <= screen.bottom) block.scrollIntoView({ block: "nearest" });
}

/** Scrolls a zoomed or long page within its frame to show the region. `scrollIntoView` would also move the text. */
function revealInFrame(region) {
  const frame = region.closest(".frame");
  const [inner, outer] = [region, frame].map((box) => box.getBoundingClientRect());
  const shift = (start, end) => {
    if (inner[start] >= outer[start] && inner[end] <= outer[end]) return 0;
    const spare = Math.max(0, outer[end] - outer[start] - (inner[end] - inner[start]));
    return inner[start] - outer[start] - spare / 2;
  };
  frame.scrollBy(shift("left", "right"), shift("top", "bottom"));
}
