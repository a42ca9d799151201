// One page of a file with no page image, as a column of text.
import { drawTextBlock } from "./blocks.js";
import { element, pause } from "./dom.js";
import { PageView } from "./page-view.js";
import { makeChoosable } from "./pointing.js";

// Such a page can be a whole book, so it is drawn in groups of blocks with a pause after each.
const GROUP_BLOCKS = 200;

export class TextPage extends PageView {
  constructor(number, data, pictures, signal, editor) {
    super(number, data, signal, editor);
    this.pictures = pictures;
  }

  show(note) {
    this.note = note;
    if (note.status === "pending") this.say("hint", "This page was not read.");
  }

  async draw({ blocks }) {
    this.result.replaceChildren();
    for (let start = 0; start < blocks.length && !this.signal.aborted; start += GROUP_BLOCKS) {
      const group = blocks.slice(start, start + GROUP_BLOCKS).map((block) => this.#drawBlock(block));
      this.result.append(element("div", { className: "group" }, group));
      await pause(0);
    }
  }

  drawAgain(index, { blocks }) {
    this.blocks[index]?.replaceWith(this.#drawBlock(blocks[index]));
  }

  #drawBlock(block) {
    const drawn = drawTextBlock(block, block.image && this.pictures.draw(block));
    makeChoosable(drawn, block);
    this.editor?.attach(drawn, block, this);
    return drawn;
  }
}
