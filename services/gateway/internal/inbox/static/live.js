// @ts-check
// Following changes. Lists and outcomes are replaced in place, but the content that a person decides on is not.

import { setClock } from "./clock.js";
import { all, one } from "./dom.js";

const record = one("#record");
let source = document.body.hasAttribute("data-follow") && !one(".page-edit") ? location.href : record?.dataset.self;

/** @param {HTMLElement} now The record's element in a freshly rendered page. */
function guard(now) {
  const notice = one("#changed");
  if (!record || !notice) return;
  const [was, is] = [record.dataset, now.dataset];
  if (was.open === "false" && is.open === "true") location.reload(); // it was queued
  if (was.open === "false" || (is.open === "true" && is.digest === was.digest)) return;
  const replaced = !is.self?.startsWith(is.successor ?? "");
  const cause = replaced ? "Another has taken its place." : is.open === "true" ? "Somebody edited it." : `It is now ${is.state}.`;
  all("span", notice)[0].textContent = cause;
  all("a", notice)[0].setAttribute("href", (replaced ? is.successor : is.self) ?? "/");
  for (const buttons of all("[data-guarded]")) buttons.toggleAttribute("disabled", true);
  one("a#edit")?.removeAttribute("href");
  if (notice.hidden) {
    notice.hidden = false;
    notice.scrollIntoView({ block: "nearest" });
  }
}

/** Returns what identifies a control in a fresh copy of its page. @param {Element | null} control */
const identify = (control) => control?.id || control?.getAttribute("href") || NaN; // NaN equals nothing.

const boxes = () => /** @type {HTMLInputElement[]} */ (all("input[form=chosen]"));

/** @param {HTMLElement} region @param {HTMLElement | undefined} fresh */
function swap(region, fresh) {
  if (!fresh || fresh.innerHTML === region.innerHTML || one("details[open]", region)) return;
  const focused = region.contains(document.activeElement) && identify(document.activeElement);
  // A message stays chosen, and one that has just arrived is never chosen.
  const chosen = new Set(boxes().filter((box) => box.checked).map((box) => box.id));
  region.replaceChildren(...fresh.childNodes);
  for (const box of boxes()) box.checked = chosen.has(box.id);
  document.dispatchEvent(new Event("update"));
  all("a, button, input", region).find((control) => identify(control) === focused)?.focus({ preventScroll: true });
}

/** @param {string} url */
async function read(url) {
  const response = await fetch(url);
  if (response.redirected) return location.reload(); // the login has ended
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  setClock(page);
  if (one(".page-request, .page-queue")) document.title = page.title;
  const fresh = one("#record", page);
  if (fresh) guard(fresh);
  // An outcome or a vote belongs to the content that it was for.
  const other = fresh?.dataset.digest !== record?.dataset.digest;
  for (const region of all("[data-live]")) {
    if (!other || !record?.contains(region)) swap(region, one(`[data-live="${region.dataset.live}"]`, page));
  }
}

/** @param {boolean} connected */
const showConnection = (connected) => one("#offline")?.toggleAttribute("hidden", connected);

let [reading, again] = [false, false];

async function refresh() {
  again = true;
  if (reading) return;
  for (reading = true; again && source; ) {
    again = false;
    await read(source).then(() => showConnection(true), () => showConnection(false));
  }
  reading = false;
}

/** @type {EventSource | undefined} */
let stream;

// A browser opens at most six connections to a server, so a hidden tab closes its connection.
function listen() {
  stream?.close();
  if (document.hidden || !source) return;
  stream = new EventSource("/live");
  stream.onmessage = refresh;
  stream.onerror = () => {
    refresh();
    if (stream?.readyState === EventSource.CLOSED) setTimeout(listen, 3000);
  };
}

document.addEventListener("visibilitychange", listen);
addEventListener("pageshow", listen);
addEventListener("pagehide", () => stream?.close());

/** Updates the page from its own address, which a script has just changed. */
export function followAddress() {
  source = location.href;
  refresh();
}
