// @ts-check
// Sends each form that changes something, without leaving the page. A refusal or a lost connection therefore
// leaves the form as it was typed, and the browser's history holds nothing that Back or Reload could send again.

import { setClock } from "./clock.js";
import { all, element, one, parse, reader } from "./dom.js";
import { forget } from "./kept.js";

/** Posts fields with the proof of the login, and with the name that the page shows. The server answers with
 * 204 and a Location in place of a redirect. @param {string} path @param {FormData} fields */
export function post(path, fields = new FormData()) {
  fields.set("proof", localStorage.getItem("proof") ?? "");
  fields.set("as", reader());
  const body = new URLSearchParams([...fields].map(([name, value]) => [name, String(value)]));
  return fetch(path, { method: "POST", body, headers: { "Countersign-Script": "1" } });
}

/** Reports whether a form is on its way, or has been answered with a page that is still loading. */
export const sending = () => document.body.hasAttribute("data-sending");

/** @param {boolean} on */
const setSending = (on) => document.body.toggleAttribute("data-sending", on);

addEventListener("pageshow", () => setSending(false));

document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (!(form instanceof HTMLFormElement) || event.defaultPrevented) return;
  if ((button?.getAttribute("formmethod") ?? form.getAttribute("method")) !== "post") return;
  event.preventDefault();
  if (sending() || !confirmed(button)) return;
  setSending(true);
  for (const note of all(".refusal")) note.remove();
  const path = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  try {
    await answered(form, await post(path, new FormData(form, button)));
  } catch {
    const doubt = navigator.onLine ? "It may have gone through, so look before you try again." : "Try again when you are online.";
    const advice = form.dataset.unanswered ?? `What you typed is still here. ${doubt}`;
    refuse(form, element("p", "", element("strong", "", "No answer came."), ` ${advice}`));
  }
});

/** Reports whether the person has given what a button asks for before it acts. @param {HTMLElement | null} button */
function confirmed(button) {
  const { needsReason, confirm: question } = button?.dataset ?? {};
  const reason = one("#comment");
  if (needsReason !== undefined && reason instanceof HTMLTextAreaElement && !reason.value.trim()) {
    reason.setCustomValidity("Give a reason, so that the asker knows what to do next.");
    reason.reportValidity();
    reason.setCustomValidity("");
    return false;
  }
  return !question || confirm(question);
}

/** @param {HTMLFormElement} form @param {Response} response */
async function answered(form, response) {
  const next = response.headers.get("Location");
  const page = next ? undefined : await parse(response);
  const refusal = page && one("#refusal", page);
  if (refusal) return refuse(form, ...refusal.children);
  if (page && !page.body.dataset.now) throw new Error("the answer is not the inbox's"); // A proxy may have given up.
  if (response.ok && !form.hasAttribute("data-unfinished")) forget(form);
  if (page) show(page);
  else go(new URL(next ?? "/", location.href));
}

/** Shows why a form did nothing. The note follows the buttons, so that none of them moves.
 * @param {HTMLFormElement} form @param {Element[]} contents */
function refuse(form, ...contents) {
  const note = element("div", "note warn refusal", ...contents);
  note.setAttribute("role", "alert");
  if (form.isConnected && form.closest("main") && form.checkVisibility()) form.append(note);
  else one("main")?.prepend(note);
  note.scrollIntoView({ block: "nearest" });
  setSending(false);
  document.dispatchEvent(new Event("refused"));
}

/** Loads a page. It takes the place of the current one in the history, if that is the same page or a step under it.
 * Needs attention is reloaded, which keeps the reader's place among its cards. @param {URL} url */
function go(url) {
  if (url.pathname === location.pathname && (one(".page-attention") || (url.hash && url.search === location.search))) {
    history.replaceState(null, "", url);
    location.reload();
  } else if (`${location.pathname}/`.startsWith(`${url.pathname}/`) || one(".page-login")) {
    location.replace(url);
  } else {
    location.assign(url);
  }
}

let showsAnswer = false;

/** Shows an answer that has no address of its own, such as a preview or a new token. Back and Reload
 * both lead to the page of the form. @param {Document} page */
function show(page) {
  if (!showsAnswer && !one(".page-login")) {
    history.replaceState("form", "");
    history.pushState(null, "");
  }
  showsAnswer = true;
  setClock(page);
  document.title = page.title;
  document.body.replaceWith(page.body);
  scrollTo(0, 0);
  const heading = one("h1");
  heading?.setAttribute("tabindex", "-1");
  heading?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("page"));
}

addEventListener("popstate", ({ state }) => showsAnswer && state === "form" && location.reload());

// The form for a grant shares the comment field of the form above it.
document.addEventListener("formdata", ({ target, formData }) => {
  const comment = one("#comment");
  if (target === one("#grant") && comment instanceof HTMLTextAreaElement) formData.set("comment", comment.value);
}, true);
