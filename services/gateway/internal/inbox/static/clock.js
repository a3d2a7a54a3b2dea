// @ts-check
// Times are shown by the server's clock.

let skew = Number(document.body.dataset.now) - Date.now();

/** @param {number} s @param {boolean} fine @returns {string} */
function span(s, fine) {
  const [minutes, hours] = [Math.floor(s / 60), Math.floor(s / 3600)];
  if (hours >= 48) return `${Math.floor(hours / 24)}d`;
  if (hours >= 1) return `${hours}h ${minutes % 60}m`;
  if (minutes >= 10 || (minutes >= 1 && !fine)) return `${minutes}m`;
  return minutes >= 1 ? `${minutes}m ${s % 60}s` : `${s}s`;
}

/** @param {ParentNode} root @param {number} now */
function tell(root, now) {
  for (const time of root.querySelectorAll("time")) {
    const s = Math.trunc((Date.parse(time.dateTime) - now) / 1000);
    const left = time.classList.contains("left");
    let said = s > 0 ? `in ${span(s, false)}` : s > -60 ? "just now" : `${span(-s, false)} ago`;
    if (left) said = s > 0 ? `${span(s, true)} left` : "due now";
    if (time.textContent !== said) time.textContent = said;
    time.classList.toggle("soon", left && s < 600);
  }
}

tell(document, Date.now() + skew);
setInterval(() => tell(document, Date.now() + skew), 1000);

/** Sets the clock from a page that the server has just rendered, and shows that page's times by it. @param {Document} page */
export function setClock(page) {
  const now = Number(page.body.dataset.now);
  skew = now - Date.now();
  tell(page, now);
  tell(document, now);
}
