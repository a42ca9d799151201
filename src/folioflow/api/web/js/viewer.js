// All of a job's pages, and moving among them.
import { blockAt, writePlace } from "./address.js";
import { byId, isTyping, reporting, shortcut } from "./dom.js";
import { Editor } from "./editing/editor.js";
import { highlight, patternOf, startFinder } from "./finder.js";
import { Images } from "./images.js";
import { PageData } from "./page-data.js";
import { Pictures } from "./pictures.js";
import { choose, chosenBlock } from "./pointing.js";
import { Rail } from "./rail.js";
import { Spread } from "./spread.js";
import { Stepper } from "./stepper.js";
import { TextPage } from "./text-page.js";

export class Viewer {
  spreads = [];
  current;
  #rail;
  #wanted;
  // A place whose page is still loading, or has failed to.
  #goal;
  #forgetSearch;
  #stepper = new Stepper(this);

  /** With `editing`, the blocks can be corrected. See `Editor`. */
  constructor(jobUrl, signal, editing) {
    Object.assign(this, { jobUrl, signal, data: new PageData(jobUrl, signal) });
    this.editor = editing && new Editor(this, editing);
    for (const part of ["rail", "spreads"]) byId(part).replaceChildren();
  }

  show(job, notes) {
    const hasEnded = job.completed_at !== null;
    // A file with no page images is shown once its pictures are stored. Its pages may not be counted before that.
    if (!notes.length || !(job.has_page_images || job.properties || hasEnded)) return;
    if (!this.spreads.length) this.#build(notes.map((note) => note.number), job.has_page_images);
    notes.forEach((note, index) => {
      this.spreads[index].show(note, hasEnded || !job.has_page_images);
      this.#rail?.show(note);
    });
    this.#stepper.showCount();
    this.#forgetSearch();
    byId("last-page").textContent = `of ${job.page_count || notes.at(-1).number}`;
    if (this.#wanted) this.open(this.#wanted);
  }

  /** Goes to the place that the address names, as soon as there are pages. */
  open(place) {
    this.#wanted = this.spreads.length ? null : place;
    if (!this.spreads.length || !place.size) return;
    reporting(async () => {
      const block = await this.goToPlace(place);
      // The library's search for a text leads here. The queue has nothing to do with that search.
      if (block && place.get("text") && !place.has("queue")) highlight(block, patternOf(place.get("text")));
    })();
  }

  /** Goes to a page, and chooses the block that the place names. Resolves with that block's element. */
  async goToPlace(place, options) {
    const arriving = this.goTo(Number(place.get("page")));
    const goal = (this.#goal = { place, spread: this.current });
    const spread = await arriving;
    const error = await spread.load();
    if (error) throw error;
    const blocks = spread.note.status === "pending" ? [] : (await this.data.get(spread.number)).blocks;
    // A page that loads slowly must not take the choice from a place that was asked for later.
    if (this.#goal !== goal) return;
    this.#goal = null;
    const named = blockAt(place, blocks);
    const block = named && spread.result.querySelector(`[data-index="${named.index}"]`);
    if (block) choose(block, options);
    this.#writeAddress();
    return block;
  }

  async goTo(number) {
    const spread = this.spreads.find((other) => other.number >= number) ?? this.spreads.at(-1);
    this.#goal = null;
    this.#mark(spread);
    spread.element.scrollIntoView();
    await this.loadAround(spread);
    if (this.current === spread) spread.element.scrollIntoView();
    return spread;
  }

  /** Loads a page and the one before it, whose text would otherwise arrive later and push it down. See `PageView.load`. */
  async loadAround(spread) {
    const [error] = await Promise.all([spread.load(), this.spreads[this.spreads.indexOf(spread) - 1]?.load()]);
    return error;
  }

  #build(numbers, hasImages) {
    const { jobUrl, signal, data, editor } = this;
    if (hasImages) {
      const images = new Images(jobUrl, signal);
      this.spreads = numbers.map((number) => new Spread(number, data, images, signal, editor));
      this.#rail = new Rail(numbers, images, (number) => this.goTo(number), signal);
    } else {
      const pictures = new Pictures(jobUrl, signal);
      this.spreads = numbers.map((number) => new TextPage(number, data, pictures, signal, editor));
    }
    byId("job").classList.toggle("no-images", !hasImages);
    byId("job").classList.toggle("one-page", numbers.at(-1) === 1);
    byId("spreads").replaceChildren(...this.spreads.map((spread) => spread.element));
    signal.addEventListener("abort", () => this.spreads.forEach((spread) => spread.setNear(false)));
    this.#watch("60% 0px", (spread, isNear) => spread.setNear(isNear));
    // The current page is the one that crosses a line near the top.
    this.#watch("-8% 0px -92%", (spread, crosses) => crosses && this.#mark(spread));
    this.#mark(this.spreads[0]);

    addEventListener("server-back", () => this.#recover(), { signal });
    byId("spreads").addEventListener("chosen", () => this.#writeAddress(), { signal });

    Object.assign(byId("go-to"), {
      min: numbers[0],
      max: numbers.at(-1),
      onfocus: ({ target }) => target.select(),
      onchange: ({ target }) => (target.value ? this.goTo(target.value) : this.#mark(this.current)),
      onkeydown: ({ key }) => {
        if (key === "Enter") byId("spreads").focus();
      },
    });
    this.#forgetSearch = startFinder(this);
    byId("zoom").onclick = () => this.#zoom();
    byId("review").onclick = reporting(() => this.#stepper.toFlagged(1));
    addEventListener("keydown", reporting((event) => this.#press(event)), { signal });
    byId("tools").hidden = false;
    // So that the arrow keys scroll the pages at once.
    if (document.activeElement === byId("job-name")) byId("spreads").focus();
  }

  #recover() {
    this.spreads.forEach((spread) => spread.setNear(spread.isNear));
    if (this.#goal?.spread === this.current) this.open(this.#goal.place);
  }

  #watch(rootMargin, onChange) {
    const spreads = new Map(this.spreads.map((spread) => [spread.element, spread]));
    const tell = (entries) => entries.forEach((entry) => onChange(spreads.get(entry.target), entry.isIntersecting));
    const watcher = new IntersectionObserver(tell, { root: byId("spreads"), rootMargin });
    for (const element of spreads.keys()) watcher.observe(element);
    this.signal.addEventListener("abort", () => watcher.disconnect());
  }

  #mark(spread) {
    this.current = spread;
    this.#rail?.mark(spread.number);
    byId("go-to").value = spread.number;
    this.#writeAddress();
  }

  /** The address has the chosen block while its page is on screen, and otherwise the current page. */
  #writeAddress() {
    writePlace(this.jobUrl, () => {
      // A link keeps its block while its page loads, and if that fails.
      if (this.#goal?.spread === this.current) return null;
      const home = this.chosenSpread();
      if (home) return { page: home.number, block: chosenBlock().dataset.index };
      return this.current === this.spreads[0] ? {} : { page: this.current.number };
    });
  }

  /** Returns the chosen block's page if that is on screen. */
  chosenSpread() {
    const home = this.spreads.find((spread) => spread.element.contains(chosenBlock()));
    return home && isOnScreen(home.element) ? home : null;
  }

  #zoom() {
    const home = this.chosenSpread();
    byId("zoom").ariaPressed = byId("spreads").classList.toggle("zoomed");
    // Every page changes its height, so the place has to be found again.
    (home ?? this.current).element.scrollIntoView();
    if (home) choose(chosenBlock());
  }

  #turn(step) {
    const next = this.spreads[this.spreads.indexOf(this.current) + step];
    return next && this.goTo(next.number);
  }

  #press(event) {
    // The browser's own search sees only the pages that are drawn. Pressing the keys again still opens it.
    const isSearch = event.key === "f" ? event.ctrlKey || event.metaKey : event.key === "/" && !isTyping(event);
    if (isSearch && event.target !== byId("find") && !event.target.closest("dialog")) {
      event.preventDefault();
      byId("find").focus();
      return byId("find").select();
    }
    return {
      n: () => this.#stepper.toFlagged(1),
      p: () => this.#stepper.toFlagged(-1),
      j: () => this.#stepper.toBlock(1),
      k: () => this.#stepper.toBlock(-1),
      "]": () => this.#turn(1),
      "[": () => this.#turn(-1),
      c: () => event.target.closest(".block")?.querySelector(".copy").click(),
      z: () => byId("zoom").click(),
      "?": () => byId("keys").showModal(),
    }[shortcut(event)]?.();
  }
}

function isOnScreen(element) {
  const [box, screen] = [element, byId("spreads")].map((each) => each.getBoundingClientRect());
  return box.bottom > screen.top + 1 && box.top < screen.bottom;
}
