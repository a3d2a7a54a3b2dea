// @ts-check
// Follows changes. Lists and outcomes are updated in place, but the content that a person decides on is not.

import { setClock } from "./clock.js";
import { all, one, onPage, parse, reader } from "./dom.js";
import { sending } from "./forms.js";
import { showReader } from "./login.js";
import { merge } from "./merge.js";

/** Returns the address that has the current state of what the page shows. The editor follows its request's page. */
const source = () => (document.body.hasAttribute("data-follow") && !one(".page-edit") ? location.href : one("#record")?.dataset.self);

/** Returns the sentence that says how a request differs from the one on the page.
 * @param {DOMStringMap} was @param {DOMStringMap} is */
function describeChange(was, is) {
  if (is.successor !== was.successor) return "Another has taken its place.";
  if (is.digest === was.digest) return is.state?.startsWith("not ") ? `It was ${is.state}.` : `It is now ${is.state}.`;
  const edited = `${is.editor || "Somebody"} edited it`;
  if (is.open === "true") return `${edited}. This page shows the earlier version.`;
  return `${edited}, and the edited version is now ${is.state}. This page shows the earlier version, which releases nothing.`;
}

/** @param {HTMLElement} record @param {HTMLElement} fresh The same element in a freshly rendered page. */
function guard(record, fresh) {
  const [was, is, notice] = [record.dataset, fresh.dataset, one("#changed")];
  if (!notice) return;
  if (was.open === "false") { // Nothing here can be decided, so the whole page may be replaced.
    if (is.open === "true" || is.digest !== was.digest) location.reload();
    return;
  }
  if (is.open === "true" && is.digest === was.digest) return;
  all("span", notice)[0].textContent = describeChange(was, is);
  all("a", notice)[0].setAttribute("href", (is.successor === was.successor ? is.self : is.successor) ?? "/");
  record.classList.add("overtaken");
  record.classList.toggle("outdated", is.digest !== was.digest);
  for (const buttons of all("[data-guarded]")) buttons.toggleAttribute("disabled", true);
  for (const link of all("[data-guarded] a:not([data-discards])")) link.removeAttribute("href");
  if (notice.hidden) {
    notice.hidden = false;
    notice.scrollIntoView({ block: "nearest" });
  }
}

/** Runs change. A control that it moves, or whose label it changes, then ignores the pointer for a moment, because
 * a click that is on its way was meant for something else. @param {() => void} change */
function steadily(change) {
  const describe = (/** @type {HTMLElement} */ control) => {
    const { x, y } = control.getBoundingClientRect();
    return `${Math.round(x)} ${Math.round(y)} ${control.textContent}`;
  };
  const controls = "button:not([type=button]), label:has([type=checkbox]), input[type=checkbox]";
  const before = new Map(all(controls).map((control) => [control, describe(control)]));
  change();
  for (const control of all(controls).filter((control) => !control.closest("header.top, .filters") && before.get(control) !== describe(control))) {
    control.animate({ opacity: [0.6, 0.6], pointerEvents: ["none", "none"] }, 600);
  }
}

/** @param {Document} page */
function update(page) {
  const [record, fresh] = [one("#record"), one("#record", page)];
  if (record && fresh) guard(record, fresh);
  // An outcome or a vote belongs to the content that it was for.
  const other = fresh?.dataset.digest !== record?.dataset.digest;
  for (const region of all("[data-live]").filter((region) => !other || !record?.contains(region))) {
    const copy = one(`[data-live="${region.dataset.live}"]`, page);
    if (copy) merge(region, copy);
  }
  document.dispatchEvent(new Event("update"));
}

/** Updates the page from url. It returns why the page may be out of date, or "". @param {string} url */
async function read(url) {
  const [body, response] = [document.body, await fetch(url)];
  if (response.redirected && new URL(response.url).pathname === "/login") {
    if (!sending()) location.reload(); // The login has ended, and the sign-in page says why.
    return "";
  }
  const page = await parse(response);
  // The answer to a form follows, and must not be taken for somebody else's change.
  if (sending() || body !== document.body || url !== source()) return "";
  if (page.body.dataset.reader && page.body.dataset.reader !== reader()) {
    showReader(page.body.dataset.reader);
    return "";
  }
  if ([403, 404].includes(response.status)) return "You can no longer see this. The page is out of date.";
  if (!response.ok) return offline;
  setClock(page);
  steadily(() => update(page));
  return "";
}

const offline = "Not connected. This page may be out of date.";
let [reading, again] = [false, false];

/** Updates the page, which a script may just have given another address. */
export async function refresh() {
  again = true;
  if (reading) return;
  reading = true;
  for (let url = source(); again && url; url = source()) {
    again = false;
    const trouble = await read(url).catch(() => offline);
    const notice = one("#offline");
    if (notice) Object.assign(notice, { textContent: trouble, hidden: !trouble });
  }
  reading = false;
}

/** @type {EventSource | undefined} */
let stream;

// A browser opens at most six connections to a server, so a hidden tab closes its connection.
function listen() {
  stream?.close();
  if (document.hidden || !source()) return;
  stream = new EventSource("/live");
  stream.onmessage = refresh;
  stream.onerror = () => {
    refresh();
    if (stream?.readyState === EventSource.CLOSED) setTimeout(listen, 3000);
  };
}

onPage(listen);
document.addEventListener("visibilitychange", listen);
document.addEventListener("refused", refresh);
addEventListener("pageshow", ({ persisted }) => persisted && listen());
addEventListener("online", listen);
addEventListener("pagehide", () => stream?.close());
