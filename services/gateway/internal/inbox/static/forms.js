// @ts-check
import { one } from "./dom.js";

// Signing in. The browser sends the cookie to every port of the host, but only this origin can read the proof.

const welcome = one("#signed-in");
if (welcome instanceof HTMLAnchorElement) {
  localStorage.setItem("proof", welcome.dataset.proof ?? "");
  location.replace(welcome.href);
}

document.addEventListener("formdata", ({ target, formData }) => {
  if (target instanceof HTMLFormElement && target.method === "post") formData.set("proof", localStorage.getItem("proof") ?? "");
  // The form for a grant shares the comment field of the form above it.
  const comment = one("#comment");
  if (target === one("#grant") && comment instanceof HTMLTextAreaElement) formData.set("comment", comment.value);
}, true);

// The second click of a double click would find its link or request already used, and would show that error
// instead of the result.
let sentAt = -Infinity;
addEventListener("pageshow", () => (sentAt = -Infinity));

document.addEventListener("submit", (event) => {
  const { needsReason, confirm: question } = event.submitter?.dataset ?? {};
  const reason = one("#comment");
  if (needsReason !== undefined && reason instanceof HTMLTextAreaElement && !reason.value.trim()) {
    event.preventDefault();
    reason.setCustomValidity("Give a reason, so that the asker knows what to do next.");
    reason.reportValidity();
    reason.setCustomValidity("");
  } else if (performance.now() - sentAt < 3000 || (question && !confirm(question))) {
    event.preventDefault();
  } else {
    sentAt = performance.now();
  }
});
