// What a file says about itself, and the user's own metadata.
import { byId, element } from "./dom.js";

const day = (time) => time && new Date(time).toLocaleDateString([], { dateStyle: "medium" });

export function showFacts({ properties, metadata, source }) {
  const { title, author, created, modified } = properties ?? {};
  const own = { Title: title, Author: author, Created: day(created), Modified: day(modified) !== day(created) && day(modified) };
  const facts = [...Object.entries(own).filter(([, value]) => value), ...Object.entries(metadata), ...(source ? [["Source", source]] : [])];
  const draw = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", { dir: "auto", title: value }, value));
  byId("facts").replaceChildren(...facts.map(draw));
}
