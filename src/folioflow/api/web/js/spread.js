// One page: its image with the regions, beside what was read. It loads nothing until it comes near the screen.
import { drawBlock, drawRegion } from "./blocks.js";
import { element, styled } from "./dom.js";
import { PageView } from "./page-view.js";
import { link, replaceBlocks } from "./pointing.js";

const A4 = 0.707;

export class Spread extends PageView {
  #stage;
  #drawn;
  #fullImage;

  constructor(number, data, images, signal, editor) {
    super(number, data, signal, editor);
    this.images = images;
    this.image = element("img", { alt: `Page ${number}`, draggable: false });
    this.regions = element("div", { ariaHidden: "true" });
    this.sheet = styled(element("div", { className: "sheet" }, this.image, this.regions), { "--ratio": A4 });
    this.result.before(element("div", { className: "frame" }, this.sheet));
  }

  show(note, hasJobEnded) {
    this.note = note;
    // When the job ends, its pages are assembled and may change once more.
    const stage = `${note.status} ${hasJobEnded}`;
    if (stage === this.#stage) return;
    this.#stage = stage;
    this.data.forget(this.number);
    this.expire();
    if (note.width) styled(this.sheet, { "--ratio": note.width / note.height });
    if (note.status === "pending") this.say("hint", hasJobEnded ? "This page was not read." : "Not read yet…");
    if (this.isNear) this.load();
  }

  setNear(isNear) {
    super.setNear(isNear);
    if (!isNear) return this.#dropImage();
    this.#loadImage().catch((error) => {
      if (!this.signal.aborted) this.sheet.append(element("p", { className: "problem" }, error.message));
    });
  }

  draw(page) {
    if (JSON.stringify(page) === this.#drawn) return;
    this.#drawn = JSON.stringify(page);
    const pairs = page.blocks.map((block) => this.#drawPair(block, page));
    this.regions.replaceChildren(...pairs.map(([region]) => region));
    replaceBlocks(this.result, pairs.map(([, block]) => block), page.blocks);
  }

  drawAgain(index, page) {
    const [region, block] = this.#drawPair(page.blocks[index], page);
    this.#drawn = null;
    this.regions.children[index]?.replaceWith(region);
    this.blocks[index]?.replaceWith(block);
  }

  say(className, text) {
    this.#drawn = null;
    this.regions.replaceChildren();
    super.say(className, text);
  }

  #drawPair(read, page) {
    const [region, block] = [drawRegion(read), drawBlock(read, page)];
    link(region, block, read);
    this.editor?.attach(block, read, this);
    return [region, block];
  }

  /** Frees the full-size image. Hundreds of them would use too much memory. */
  #dropImage() {
    if (!this.#fullImage) return;
    URL.revokeObjectURL(this.#fullImage);
    this.#fullImage = null;
    this.image.removeAttribute("src");
  }

  async #loadImage() {
    this.sheet.querySelector(".problem")?.remove();
    const isWanted = () => this.isNear && !this.#fullImage;
    for (const size of ["thumbnail", "full"]) {
      const url = await this.images.get(this.number, size, isWanted);
      if (!url) return;
      // Decoded first, so that the sharp image replaces the thumbnail without a flash.
      const decoded = element("img", { src: url });
      await decoded.decode();
      if (!isWanted()) return size === "full" && URL.revokeObjectURL(url);
      if (size === "full") this.#fullImage = url;
      this.image.src = url;
      styled(this.element, { "--picture": `url(${url})` });
      if (!this.note.width) styled(this.sheet, { "--ratio": decoded.naturalWidth / decoded.naturalHeight });
    }
  }
}
