// Building elements. Strings only ever become text nodes, so nothing in a document can become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

/** Sets styles through the CSSOM, because the content security policy forbids style attributes. */
export function styled(target, styles) {
  for (const [name, value] of Object.entries(styles)) target.style.setProperty(name, value);
  return target;
}

/** Sets the text only if it changed, because screen readers announce every write to a live region. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

let toastTimer;

export function toast(message) {
  byId("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), 2000 + 50 * message.length);
}

/** Wraps an event handler so that its errors are shown in a toast. */
export const reporting = (action) => async (event) => {
  try {
    await action(event);
  } catch (error) {
    if (error.name !== "AbortError") toast(error.message);
  }
};

/** Shows a dialog, and resolves with whether it was closed by its button of the value "yes". */
export function ask(id) {
  const dialog = byId(id);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

export const isTyping = ({ target }) => target.matches("input:not([type=radio], [type=checkbox]), textarea, select, dialog *");

/** Returns the key of an event that may be a shortcut. AltGr, which some keyboards need for brackets, comes as Ctrl with Alt. */
export const shortcut = (event) => (isTyping(event) || event.metaKey || event.ctrlKey !== event.altKey ? null : event.key);

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
