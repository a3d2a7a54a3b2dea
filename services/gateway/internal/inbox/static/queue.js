// @ts-check
// The queue's filters, and moving through it with the keyboard.

import { all, one, onPage, onUpdate } from "./dom.js";
import { onKey } from "./keys.js";
import { refresh } from "./live.js";

const names = ["q", "about", "mine"];

const fields = () => /** @type {HTMLInputElement[]} */ (all(".queue .filters input"));

/** Returns a local address with the filters that the page shows, in place of its own. @param {string} address */
function filtered(address) {
  const url = new URL(address, location.href);
  for (const name of names) url.searchParams.delete(name);
  for (const field of fields()) {
    if (field.value && (field.checked || field.type === "search")) url.searchParams.set(field.name, field.value);
  }
  // The server follows a form's next field only if every such character is escaped.
  return url.pathname + url.search.replaceAll("*", "%2A") + url.hash;
}

/** Reports whether the list is the one that the filters select, which it is not while it is being fetched. */
function listAgrees() {
  const [listed, wanted] = [one("#steps")?.dataset.query ?? "", filtered("/").slice(1)].map((query) => new URLSearchParams(query));
  return names.every((name) => listed.get(name) === wanted.get(name));
}

function applyFilters() {
  history.replaceState(history.state, "", filtered(location.pathname));
  refresh();
}

document.addEventListener("input", ({ target }) => {
  if (fields().some((field) => field === target)) applyFilters();
});

// A browser may put back what the fields had on an earlier visit.
addEventListener("pageshow", () => {
  if (one("#steps") && !listAgrees()) applyFilters();
});

// Esc just leaves the search box. A browser would also empty the box, and not always tell the page.
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target instanceof HTMLInputElement && event.target.type === "search") event.preventDefault();
}, true);

// The filters can change after the page has loaded, so they are added to a link or a form when it is used.

const keepsFilters = /^\/requests\/\w+(\/edit|\/cancel)?(\?|#|$)/;

for (const type of ["click", "auxclick"]) {
  document.addEventListener(type, ({ target }) => {
    const link = target instanceof Element ? target.closest("a[href]") : null;
    const address = link?.getAttribute("href") ?? "";
    if (one("#steps") && (keepsFilters.test(address) || link?.matches(".back"))) link?.setAttribute("href", filtered(address));
  }, true);
}

document.addEventListener("formdata", ({ formData }) => {
  const next = formData.get("next");
  if (one("#steps") && typeof next === "string" && keepsFilters.test(next)) formData.set("next", filtered(next));
}, true);

// The server names the neighbours of the reader's place, which may be on other pages.

/** @type {string | undefined} */
let heldStep;

/** @param {string} direction */
function step(direction) {
  heldStep = listAgrees() ? undefined : direction;
  if (!heldStep) one(`#steps [rel=${direction}]`)?.click();
}

onUpdate(() => heldStep && step(heldStep));
onPage(() => one(".queue .row[aria-current]")?.scrollIntoView({ block: "nearest" }));

onKey("j", () => step("next"));
onKey("k", () => step("prev"));
onKey("/", () => one("#search")?.focus());
