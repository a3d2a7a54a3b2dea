// @ts-check
// Choosing several unsent messages.

import { all, one, onUpdate } from "./dom.js";

const choices = () => /** @type {HTMLInputElement[]} */ (all("input[form=chosen]"));

function showChoice() {
  const every = one("#choose-all");
  if (!(every instanceof HTMLInputElement)) return;
  const count = choices().filter((box) => box.checked).length;
  every.checked = count === choices().length;
  every.indeterminate = count > 0 && !every.checked;
  every.setCustomValidity(count ? "" : "Choose at least one message.");
}

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.id === "choose-all") {
    for (const box of choices()) box.checked = target.checked;
  }
  showChoice();
});
addEventListener("pageshow", showChoice);
onUpdate(showChoice);
