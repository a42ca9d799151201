// A document's corrections that no longer apply. They stay in sight until someone discards them.
import { request } from "../api.js";
import { copy } from "../clipboard.js";
import { ask, byId, element, reporting, setText, toast } from "../dom.js";
import { drawTable, forSpreadsheet } from "../tables.js";
import { cause, kindOf, moment, outdated } from "../words.js";

export function showOutdated(corrections, viewer, onDiscarded) {
  const details = byId("outdated");
  // It starts closed where it would push the text or the block to review out of sight.
  if (details.hidden) details.open = byId("queue").hidden && matchMedia("(min-width: 701px)").matches;
  details.hidden = !corrections.length;
  setText(details.firstElementChild, outdated(corrections.length));

  async function discard({ id }) {
    if (!(await ask("confirm-discard"))) return;
    await request(`${viewer.jobUrl}/corrections/${encodeURIComponent(id)}`, { method: "DELETE" });
    await onDiscarded();
    (details.hidden ? byId("spreads") : details.firstElementChild).focus();
    toast("The correction was discarded.");
  }

  function draw(correction) {
    const { page, original, corrected, saved } = correction;
    const copyIt = () => (corrected.table ? copy(forSpreadsheet(corrected.table), "Table") : copy(corrected.text, "Text"));
    return element(
      "li",
      {},
      element("p", {}, element("strong", {}, `Page ${page}. `), cause(correction.cause)),
      side("Was read as", original, corrected),
      side(`The reviewer's version, ${moment(Date.parse(saved) / 1000)}`, corrected, original),
      element(
        "div",
        { className: "buttons" },
        viewer.spreads.some(({ number }) => number === page) && element("button", { onclick: () => viewer.goTo(page) }, `Go to page ${page}`),
        element("button", { onclick: reporting(copyIt), disabled: !corrected.text }, "Copy"),
        element("button", { className: "danger", onclick: reporting(() => discard(correction)) }, "Discard"),
      ),
    );
  }

  details.lastElementChild.replaceChildren(...corrections.map(draw));
}

/** Draws one of the two versions, with its kind if that is what differs. */
function side(label, block, other) {
  const kind = kindOf(block) === kindOf(other) ? "" : ` (${kindOf(block)})`;
  const content = block.table ? drawTable(block) : element("p", { dir: "auto" }, block.text);
  return element("div", { className: "version" }, element("p", { className: "hint" }, label + kind), content);
}
