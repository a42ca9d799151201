// The searches and filters above the list. The address holds them, under the names that the API has for them.
import { addressOf } from "../address.js";
import { byId, element, toast } from "../dom.js";
import { FLAGS, reason } from "../words.js";

const FILTERS = ["name", "text", "status", "flag", "corrections", "needs_review", "metadata"];
const TYPING_MILLISECONDS = 200;
const form = byId("filters");
let [listUrl, written, typedIn, timer] = [];

/** Returns the part of a query that says what a list shows, with or without its page. */
export function filtersOf(query, { withOffset } = {}) {
  return new URLSearchParams([...query].filter(([name, value]) => value && (FILTERS.includes(name) || (withOffset && name === "offset"))));
}

export function showFilters(url, query) {
  listUrl = url;
  form.hidden = false;
  // The form is left alone while it leads, since more may have been typed.
  if (location.hash === written) return;
  stopTyping();
  for (const field of form.querySelectorAll("[name]:not([name=metadata])")) {
    if (field.type === "checkbox") field.checked = query.get(field.name) === field.value;
    else field.value = query.get(field.name) ?? "";
  }
  byId("metadata-filters").replaceChildren(...query.getAll("metadata").map(chip));
}

export function stopTyping() {
  clearTimeout(timer);
  written = typedIn = null;
}

export function addMetadata(pair) {
  if (!new FormData(form).getAll("metadata").includes(pair)) byId("metadata-filters").append(chip(pair));
  write();
}

function chip(pair) {
  const made = element("button", { type: "button", className: "chip", ariaLabel: `Remove the filter ${pair}` });
  made.append(element("bdi", {}, pair), " ✕", element("input", { type: "hidden", name: "metadata", value: pair }));
  made.onclick = () => {
    made.remove();
    byId("new-metadata").focus();
    write();
  };
  return made;
}

/** Puts the form into the address. All that is typed into one field makes one step of the history. */
function write(field) {
  clearTimeout(timer);
  const entries = [...new FormData(form)].map(([name, value]) => [name, name === "metadata" ? value : value.trim()]);
  written = addressOf(listUrl, filtersOf(entries));
  if (written === location.hash) return;
  if (field && field === typedIn) location.replace(written);
  else location.assign(written);
  typedIn = field;
}

function takeMetadata() {
  const [, key, value] = byId("new-metadata").value.match(/^([^=]+)=(.*)$/) ?? [];
  if (!key) return byId("new-metadata").value && toast("Type a key and its value, such as team=legal.");
  byId("new-metadata").value = "";
  addMetadata(`${key.trim()}=${value.trim()}`);
}

form.elements.flag.append(...FLAGS.map((flag) => element("option", { value: flag, title: reason(flag) }, flag)));
form.onsubmit = (event) => event.preventDefault();
form.oninput = ({ target }) => {
  if (!target.name) return;
  clearTimeout(timer);
  if (target.type === "search") timer = setTimeout(() => write(target), TYPING_MILLISECONDS);
  else write();
};
form.onkeydown = ({ key, target }) => {
  if (key === "Enter" && target === byId("new-metadata")) takeMetadata();
  else if (key === "Enter" && target.type === "search") write(target);
};
byId("new-metadata").onblur = takeMetadata;
