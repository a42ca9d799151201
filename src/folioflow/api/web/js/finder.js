// Finding a phrase in the whole document, also on pages that are not drawn yet.
import { byId, reporting, setText } from "./dom.js";
import { counted } from "./words.js";

const AT_ONCE = 4;
// A keyboard's quotes and hyphen stand for the typeset ones too.
const ALIKE = { "'": "['‘’]", '"': '["“”]', "-": "[-‐‑–−]" };

export function patternOf(phrase) {
  const escaped = phrase.normalize().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return new RegExp(escaped.replace(/['"-]/g, (sign) => ALIKE[sign]).replace(/\s+/g, "\\s+"), "giu");
}

export function startFinder(viewer) {
  const field = byId("find");
  let [phrase, searching, position] = [];

  async function search(wanted) {
    const pattern = patternOf(wanted);
    const read = viewer.spreads.filter((spread) => spread.note.status !== "pending");
    const matches = [];
    for (let start = 0; start < read.length && phrase === wanted; start += AT_ONCE) {
      setText(byId("found"), `Searching page ${read[start].number}`);
      const pages = await Promise.all(read.slice(start, start + AT_ONCE).map(({ number }) => viewer.data.get(number)));
      for (const { number, blocks } of pages) {
        const holding = blocks.filter(({ marker, text }) => `${marker ?? ""} ${text}`.search(pattern) >= 0);
        matches.push(...holding.map(({ index }) => ({ page: number, block: index })));
      }
    }
    return { pattern, matches, unread: viewer.spreads.filter((spread) => spread.note.status !== "completed").length };
  }

  async function step(direction) {
    const wanted = field.value.trim();
    if (!wanted) return;
    if (wanted !== phrase) {
      [phrase, position] = [wanted, null];
      searching = search(wanted);
      searching.catch(() => phrase === wanted && clear());
    }
    const { pattern, matches, unread } = await searching;
    if (wanted !== phrase) return;
    const gap = unread ? `; ${counted(unread, "page")} not read` : "";
    if (!matches.length) return setText(byId("found"), `Not found${gap}`);
    const first = Math.max(0, matches.findIndex(({ page }) => page >= viewer.current.number));
    position = ((position === null ? first : position + direction) + matches.length) % matches.length;
    setText(byId("found"), `${position + 1} of ${counted(matches.length, "block")}${gap}`);
    const block = await viewer.goToPlace(new URLSearchParams(matches[position]), { keepsFocus: true });
    if (block && wanted === phrase) highlight(block, pattern);
  }

  function clear() {
    phrase = null;
    byId("found").textContent = "";
    CSS.highlights?.clear();
  }

  field.value = "";
  clear();
  field.oninput = clear;
  field.onkeydown = reporting((event) => {
    if (event.key === "Enter") return step(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") byId("spreads").focus();
  });
  // A search is made again once more pages are read.
  return () => (phrase = null);
}

export function highlight(block, pattern) {
  block.querySelector("table")?.dispatchEvent(new CustomEvent("show-match", { detail: pattern }));
  const texts = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  const ranges = [];
  for (let node; (node = texts.nextNode()); ) {
    for (const { index, 0: text } of node.data.matchAll(pattern)) {
      ranges.push(new StaticRange({ startContainer: node, startOffset: index, endContainer: node, endOffset: index + text.length }));
    }
  }
  CSS.highlights?.set("found", new Highlight(...ranges));
  ranges[0]?.startContainer.parentElement.scrollIntoView({ block: "nearest", inline: "nearest" });
}
