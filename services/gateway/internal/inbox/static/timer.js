// @ts-check
// Stops a message's timed approval as soon as a person begins to edit, cancel or comment on it. Loading a page changes
// nothing, so the script asks.

import { all, one, onPage, parse } from "./dom.js";
import { post } from "./forms.js";

const retryAfter = 2000;

/** @param {HTMLElement} note */
async function stopTimer(note) {
  const response = await post(note.dataset.action ?? "").catch(() => undefined);
  if (response?.ok) {
    note.classList.replace("warn", "plain");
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

/** The paths of the timers that typing has stopped, or is stopping. @type {Set<string>} */
const asked = new Set();

// The note with the countdown is live, so it goes once the timer has stopped. After a failure, the next key tries again.
document.addEventListener("input", ({ target }) => {
  if (target !== one("#comment")) return;
  const notes = all("[data-timer]").filter((note) => !note.closest(".reviewed:not(:has([name=include]:checked))"));
  for (const path of notes.map((note) => note.dataset.timer ?? "").filter((path) => !asked.has(path))) {
    asked.add(path);
    post(path).then((response) => response.ok, () => false).then((stopped) => stopped || asked.delete(path));
  }
});
