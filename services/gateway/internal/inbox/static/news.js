// @ts-check
// Tells a person who is looking elsewhere about new requests, in the tab's title and, if they wish, in a notification.

import { one, onPage, onUpdate, parse, reader } from "./dom.js";

/** A hidden tab has no live connection, so it asks this often. A browser may slow that down to once a minute. */
const askEvery = 5000;

const wish = () => `notify ${reader()}`;
const notifying = () => "Notification" in window && Notification.permission === "granted" && localStorage.getItem(wish()) !== null;
const watched = () => !document.hidden && document.hasFocus();

/** The time of the newest request that this tab knows of, and whether the person has yet to look since it came. */
let [newest, unseen] = [Number(document.body.dataset.now), false];

/** @param {DOMStringMap} news */
function learn(news) {
  const at = Number(news.at ?? 0);
  if (at > newest && !watched()) {
    unseen = true;
    notify(news);
  }
  newest = Math.max(newest, at);
  const waiting = Number(news.waiting);
  unseen &&= waiting > 0 && !watched();
  document.title = (waiting ? `(${waiting}) ` : "") + (unseen ? "New request · " : "") + document.body.dataset.title;
}

/** Shows one notification for all tabs, which replaces the previous one. @param {DOMStringMap} news */
function notify(news) {
  if (!notifying() || Number(localStorage.getItem(wish())) >= Number(news.at)) return;
  localStorage.setItem(wish(), news.at ?? "");
  const heading = news.waiting === "1" ? "A request waits for a decision" : `${news.waiting} requests wait for a decision`;
  const options = { body: news.title, tag: "countersign", renotify: true };
  new Notification(heading, options).onclick = () => open(`/requests/${news.id}`);
}

function show() {
  const [news, box] = [one("#news"), one("#notify")];
  if (news) learn(news.dataset);
  if (box instanceof HTMLInputElement) box.checked = notifying();
}

onPage(show);
onUpdate(show);
addEventListener("focus", show);

setInterval(async () => {
  if (!document.hidden || !one("#news")) return;
  const page = await fetch("/news").then(parse, () => undefined);
  const fresh = page && one("#news", page);
  if (fresh?.dataset.reader !== reader()) return;
  one("#news")?.replaceWith(fresh);
  show();
}, askEvery);

document.addEventListener("change", async ({ target: box }) => {
  if (!(box instanceof HTMLInputElement) || box.id !== "notify") return;
  box.setCustomValidity("");
  if (!box.checked) return localStorage.removeItem(wish());
  localStorage.setItem(wish(), "0");
  if ("Notification" in window) await Notification.requestPermission();
  box.checked = notifying();
  if (box.checked) return;
  box.setCustomValidity(isSecureContext ? "The browser blocks this site's notifications. Allow them in its settings." : "Notifications need HTTPS.");
  box.reportValidity();
});
