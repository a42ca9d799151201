// The screen that shows one result: a job, or a document of the library.
import { byId, element } from "./dom.js";
import { Viewer } from "./viewer.js";

const NAME_END = 16;
let open;

export function closeResult() {
  open?.abort();
  byId("job").hidden = true;
  document.title = "folioflow";
}

/** Shows the empty screen, and returns its viewer. `back` is the address and the label of the way back. */
export function openResult(url, back, editing) {
  const viewer = new Viewer(url, (open = new AbortController()).signal, editing);
  for (const part of ["job-name", "job-state", "job-problem", "source-note", "facts"]) byId(part).textContent = "";
  for (const part of ["actions", "tools", "progress", "members", "container", "outdated"]) byId(part).hidden = true;
  delete byId("job-state").dataset.status;
  byId("members").querySelector("ul").replaceChildren();
  Object.assign(byId("back"), back);
  byId("job").classList.toggle("in-library", Boolean(editing));
  byId("job").hidden = false;
  byId("job-name").focus();
  return viewer;
}

export function showName(name) {
  document.title = `${name} · folioflow`;
  byId("job-name").title = name;
  if (byId("job-name").textContent === name) return;
  // A long name is cut in the middle, since names often differ only at the end.
  const letters = [...name];
  const parts = [letters.slice(0, -NAME_END), letters.slice(-NAME_END)];
  byId("job-name").replaceChildren(...parts.map((part) => element("span", {}, part.join(""))));
}
