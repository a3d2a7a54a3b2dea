// @ts-check
// Signing in. The browser sends the cookie to every port of the host, but only this origin can read the proof.
// All tabs share both, so a tab may find that another has signed in as somebody else.

import { all, element, one, onPage, reader } from "./dom.js";

/** How long the page that a person came for is remembered while they fetch a sign-in link. */
const wantedFor = 60 * 60 * 1000;

onPage(() => {
  const welcome = one("#signed-in");
  if (welcome instanceof HTMLAnchorElement) {
    localStorage.setItem("proof", welcome.dataset.proof ?? "");
    localStorage.setItem("reader", welcome.dataset.name ?? "");
    localStorage.removeItem("wanted");
    location.replace(welcome.href);
  }
  const next = one(".page-login [name=next]");
  if (!(next instanceof HTMLInputElement)) return;
  const wanted = JSON.parse(localStorage.getItem("wanted") ?? "null");
  if (next.value !== "/") localStorage.setItem("wanted", JSON.stringify({ path: next.value, until: Date.now() + wantedFor }));
  else if (wanted?.until > Date.now()) next.value = wanted.path;
});

/** Says that the browser is signed in as another person than the page was made for, and disables the page's forms.
 * @param {string} name */
export function showReader(name) {
  if (one("#other-reader")) return;
  const reload = Object.assign(element("a", "button", `Go on as ${name}`), { href: location.pathname + location.search });
  const said = element("p", "", element("strong", "", `This browser is now signed in as ${name}.`), ` This page was for ${reader()}, so its buttons do nothing.`);
  const notice = Object.assign(element("div", "note warn", said, reload), { id: "other-reader", role: "alert" });
  one("main")?.prepend(notice);
  notice.scrollIntoView({ block: "nearest" });
  one(".me span")?.replaceChildren(element("s", "", reader()), ` ${name}`);
  for (const button of all("main button:not([type=button])")) button.toggleAttribute("disabled", true);
}

addEventListener("storage", ({ key, newValue }) => {
  if (key === "reader" && newValue && reader() && newValue !== reader()) showReader(newValue);
});
