// @ts-check
// Stops a message's timed approval as soon as its editor opens. Loading a page changes nothing, so the script asks.

import { one, onPage, parse } from "./dom.js";
import { post } from "./forms.js";

const retryAfter = 2000;

/** @param {HTMLElement} note */
async function stopTimer(note) {
  const response = await post(note.dataset.action ?? "").catch(() => undefined);
  if (response?.ok) {
    note.className = "note plain";
    note.textContent = "Its timer is stopped, so nothing is sent until a person approves it.";
  } else if (response && response.status < 500) {
    const cause = one("#refusal", await parse(response))?.querySelector(".text")?.textContent;
    note.textContent = `Its timer was not stopped. ${cause ?? ""}`;
  } else {
    note.textContent = "Its timer is still running, because the server did not answer. This page keeps trying to stop it.";
    setTimeout(stopTimer, retryAfter, note);
  }
}

onPage(() => {
  const note = one("#timer");
  if (note) stopTimer(note);
});
