// @ts-check
// Choosing several records for one form. The form has the attribute data-choice, and each checkbox names it.
// The choice is kept for as long as the tab is open. Only the person adds to it, so a record that arrives
// later is never chosen. If data-choice is "across-pages", it also includes records that this page does not show.

import { all, one, onPage, onUpdate } from "./dom.js";
import { onKey } from "./keys.js";

/** Returns a form's id. Its property id is hidden by the fields of that name. @param {Element} form */
const idOf = (form) => form.getAttribute("id") ?? "";

/** @param {string} form The id of a form. */
const boxesOf = (form) => /** @type {HTMLInputElement[]} */ (all(`input[type=checkbox][form="${form}"]:enabled`));

/** @param {string} form @returns {Set<string>} */
const choiceOf = (form) => new Set(sessionStorage.getItem(`choice:${form}`)?.split(" ").filter(Boolean));

/** @param {string} form @param {Iterable<string>} choice */
const keep = (form, choice) => sessionStorage.setItem(`choice:${form}`, [...choice].join(" "));

/** Adds records to the choice of a form, or removes them. @param {string} form @param {string[]} ids @param {boolean} chosen */
export function choose(form, ids, chosen) {
  const choice = choiceOf(form);
  for (const id of ids) {
    if (chosen) choice.add(id);
    else choice.delete(id);
  }
  keep(form, choice);
  showChoices();
}

/** @param {HTMLElement} form */
function showChoice(form) {
  const name = idOf(form);
  const [choice, boxes] = [choiceOf(name), boxesOf(name)];
  for (const box of boxes) box.checked = choice.has(box.value);
  const here = boxes.filter((box) => box.checked).length;
  const count = form.dataset.choice === "across-pages" ? choice.size : here;
  for (const figure of all(`[data-chosen="${name}"]`)) figure.textContent = String(count);
  form.classList.toggle("has-choice", count > 0);
  const every = one(`[data-choose-all="${name}"]`);
  if (!(every instanceof HTMLInputElement)) return;
  every.checked = here > 0 && here === boxes.length;
  every.indeterminate = here > 0 && !every.checked;
  const limit = Number(form.dataset.limit ?? Infinity);
  const excess = count > limit ? `You have chosen ${count}, and at most ${limit} can be decided at once.` : "";
  every.setCustomValidity(count ? excess : "Choose at least one.");
}

const showChoices = () => all("[data-choice]").forEach(showChoice);

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || target.type !== "checkbox" || !target.form?.hasAttribute("data-choice")) return;
  const boxes = target.dataset.chooseAll ? boxesOf(idOf(target.form)) : [target];
  choose(idOf(target.form), boxes.map((box) => box.value), target.checked);
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLButtonElement) || !target.hasAttribute("data-clears-choice") || !target.form) return;
  keep(idOf(target.form), []);
  showChoices();
});

document.addEventListener("formdata", ({ target, formData }) => {
  if (!(target instanceof HTMLFormElement) || target.dataset.choice !== "across-pages") return;
  formData.delete("id");
  for (const id of choiceOf(idOf(target))) formData.append("id", id);
}, true);

// Enter on a checkbox would press the form's first button, which decides for all that are chosen.
document.addEventListener("keypress", (event) => {
  const box = event.target instanceof HTMLInputElement && event.target.type === "checkbox" ? event.target : undefined;
  if (event.key === "Enter" && box?.form?.method === "post") event.preventDefault();
});

onKey("x", () => {
  const row = one(".queue li:focus-within") ?? one(".queue li:has(> [aria-current])") ?? one(".page-queue .queue li");
  if (row) one("input[type=checkbox]", row)?.click();
});

onPage(() => {
  for (const form of one("[data-ends-choice]")?.dataset.endsChoice?.split(" ") ?? []) keep(form, []);
  showChoices();
});
addEventListener("pageshow", showChoices);
onUpdate(showChoices);
