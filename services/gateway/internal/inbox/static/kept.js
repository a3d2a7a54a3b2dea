// @ts-check
// Keeps what a person has typed into a form until that form has worked, in this browser and under the person's name.
//
// The text belongs to the form's action, or to the names in its data-keep, of which the earlier ones take precedence.
// It returns to its field if the server has put the same value there as when it was typed. Otherwise
// it is offered beside the field, so that it cannot undo a change that the person has not seen.

import { all, element, onPage, onUpdate, reader } from "./dom.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */
/** @typedef {{ text: string, over: string, at: number }} Kept */

const prefix = "typed ";
const keepFor = 7 * 24 * 60 * 60 * 1000;

const keepable = "form[method=post] :is(textarea, input:is(:not([type]), [type=text], [type=email], [type=number]))[name]" +
  ":not([readonly], [autocomplete=off])";

/** @param {HTMLElement} holder A form, or another element with data-keep. @param {string} name */
const keysOf = (holder, name) =>
  (holder.dataset.keep ?? holder.getAttribute("action") ?? "").split(" ").filter(Boolean).map((topic) => `${prefix}${reader()} ${topic} ${name}`);

/** @param {Field} field */
const keysOfField = (field) => (field.form ? keysOf(field.form, field.name) : []);

/** @param {string} key @returns {Kept | null} */
const read = (key) => JSON.parse(localStorage.getItem(key) ?? "null");

/** @param {string[]} keys */
const find = (keys) => keys.map(read).find(Boolean);

/** @param {string[]} keys */
const remove = (keys) => keys.forEach((key) => localStorage.removeItem(key));

const oldestFirst = () =>
  Object.keys(localStorage).filter((key) => key.startsWith(prefix)).map((key) => ({ key, at: read(key)?.at ?? 0 })).sort((a, b) => a.at - b.at);

remove(oldestFirst().filter(({ at }) => at < Date.now() - keepFor).map(({ key }) => key));

/** Stores a field's text. If the browser's storage is full, older texts make room. @param {Field} field */
function keep(field) {
  const keys = keysOfField(field);
  remove(keys);
  if (field.value === field.defaultValue) return;
  for (let stored = false; !stored; ) {
    try {
      localStorage.setItem(keys[0], JSON.stringify({ text: field.value, over: field.defaultValue, at: Date.now() }));
      stored = true;
    } catch {
      const [oldest] = oldestFirst();
      if (!oldest) return annotate(field, "This is too long for the browser to keep, so a reload would lose it.");
      remove([oldest.key]);
    }
  }
}

document.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLElement && target.matches(keepable)) keep(/** @type {Field} */ (target));
});

/** Drops the texts that are kept for a form's fields, and for those that its data-also-sends names. @param {HTMLFormElement} form */
export function forget(form) {
  const names = [...all("[name]", form).map((field) => field.getAttribute("name") ?? ""), ...(form.dataset.alsoSends?.split(" ") ?? [])];
  for (const name of names) remove(keysOf(form, name));
}

/** @param {string} label @param {() => void} act */
function link(label, act) {
  const button = element("button", "link", label);
  button.setAttribute("type", "button");
  button.addEventListener("click", () => {
    button.closest(".kept")?.remove();
    act();
  });
  return button;
}

/** Puts a note above a field, where it is not in the way of the Tab key. @param {Field} field @param {(Node | string)[]} contents */
function annotate(field, ...contents) {
  const label = field.closest("label") ?? field;
  if (label.previousElementSibling?.matches(".kept")) label.previousElementSibling.remove();
  label.before(element("div", "note plain kept", ...contents));
}

/** @param {Field} field @param {Kept} kept */
function restore(field, kept) {
  const fill = (/** @type {string} */ text) => {
    field.value = text;
    keep(field);
  };
  for (let fold = field.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) fold.open = true;
  if (kept.over === field.defaultValue) {
    field.value = kept.text;
    annotate(field, "This is what you typed earlier. ", link("Discard it", () => fill(field.defaultValue)));
  } else {
    const typed = element("blockquote", "text", kept.text);
    const choices = [link("Use mine", () => fill(kept.text)), " ", link("Discard mine", () => remove(keysOfField(field)))];
    annotate(field, "This has changed since you typed your version, which was:", typed, ...choices);
  }
}

/** @type {WeakSet<Element>} */
const seen = new WeakSet();

function restoreAll() {
  for (const field of /** @type {Field[]} */ (all(keepable)).filter((field) => !seen.has(field))) {
    seen.add(field);
    const kept = find(keysOfField(field));
    if (kept && kept.text !== field.defaultValue) restore(field, kept);
  }
  // Such an element stands for fields that are on another page, or that the page no longer has.
  for (const place of all("[data-shows-kept]").filter((place) => !seen.has(place))) {
    seen.add(place);
    const keys = (place.dataset.showsKept ?? "").split(" ").map((name) => keysOf(place, name));
    const texts = keys.flatMap((some) => find(some) ?? []).map((kept) => element("blockquote", "text", kept.text));
    if (texts.length) place.append(element("div", "note warn kept", place.dataset.lead ?? "", ...texts, link("Discard it", () => remove(keys.flat()))));
  }
}

onPage(restoreAll);
onUpdate(restoreAll);

document.addEventListener("click", ({ target }) => {
  const form = target instanceof HTMLElement && target.matches("[data-discards]") && target.closest("form");
  if (form) forget(form);
});
