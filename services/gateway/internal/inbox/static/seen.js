// @ts-check
// Remembering which draft of a message this browser last showed to a person, so that the next draft is compared with
// that one. The server cannot know it, because reading a page changes nothing there.

import { all, one, onPage, parse } from "./dom.js";

/** The number of entries that are kept. Only a draft that the person opens adds any, so an agent cannot push one out. */
const limit = 2000;

/** @typedef {Map<string, {shown: string, before?: string}>} Memory */

/** @param {DOMStringMap} draft @returns {Memory} */
function load(draft) {
  try {
    return new Map(JSON.parse(localStorage.getItem(`seen ${draft.person}`) ?? "[]"));
  } catch {
    return new Map(); // The page then keeps the comparison that the server chose.
  }
}

/** Returns the draft that was shown before this one. A reload gets the same answer. @param {DOMStringMap} draft */
function baseline(draft) {
  const memory = load(draft);
  const known = memory.get(draft.message ?? "") ?? memory.get(draft.recipient ?? "");
  return known?.shown.startsWith(`${draft.request}.`) ? known.before : known?.shown;
}

/** @param {DOMStringMap} draft */
function remember(draft) {
  const [memory, entry] = [load(draft), { shown: draft.seen ?? "", before: baseline(draft) }];
  for (const key of [draft.message ?? "", draft.recipient ?? ""]) {
    memory.delete(key); // This moves the entry to the end, where it is dropped last.
    memory.set(key, entry);
  }
  try {
    localStorage.setItem(`seen ${draft.person}`, JSON.stringify([...memory].slice(-limit)));
  } catch {
    // The storage is full, so the next draft is compared with an earlier one.
  }
}

/** Replaces the server's comparison with one that starts from the remembered draft. @param {HTMLElement} body */
async function compare(body) {
  const draft = body.dataset;
  const seen = baseline(draft);
  if (!seen || new URLSearchParams(location.search).has("since")) return;
  const page = await fetch(`/requests/${draft.request}?seen=${encodeURIComponent(seen)}`).then(parse, () => undefined);
  const fresh = page && one(`[data-seen="${draft.seen}"]`, page);
  if (!fresh || one(".partial", fresh)) return;
  const parts = all(".since", fresh);
  all(".since", body).forEach((part, i) => part.innerHTML !== parts[i].innerHTML && part.replaceWith(parts[i]));
}

// A draft counts as seen once its text has been on the screen with the marks, and while it could be decided.
const onScreen = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    const body = target.closest("[data-seen]");
    if (!isIntersecting || !(body instanceof HTMLElement)) continue;
    onScreen.unobserve(target);
    remember(body.dataset);
  }
});

onPage(() => {
  for (const body of all("[data-seen]")) {
    const message = one(".message", body);
    compare(body).then(() => message && "undecided" in body.dataset && onScreen.observe(message));
  }
});
