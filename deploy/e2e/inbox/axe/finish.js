// These checks run inside a page of the inbox, after axe-core. Each returns the faults that it finds, as sentences.

const visible = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility({ visibilityProperty: true }));

const describe = (e) => `<${e.localName} class="${e.getAttribute("class") ?? ""}"> ${(e.textContent.trim() || e.name || "").slice(0, 40)}`;

const textNodes = (e) => [...e.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());

/** Lists the serious and critical violations that axe-core finds. */
async function violations() {
  const { violations: all, passes } = await globalThis.axe.run(document);
  if (!passes.some((rule) => rule.id === "color-contrast")) return ["axe-core has measured no contrast"];
  const grave = all.filter((rule) => ["serious", "critical"].includes(rule.impact));
  return grave.flatMap((rule) => rule.nodes.map((node) => `${rule.id}: ${node.html.slice(0, 120)}: ${node.failureSummary}`));
}

/** Lists the controls under 44 px. As in WCAG, a link within a sentence is exempt, and a checkbox includes its label. */
function smallTargets() {
  const inSentence = (e) => e.matches("a:not(.button), .link") &&
    getComputedStyle(e).display.startsWith("inline") && textNodes(e.parentElement).length > 0;
  return visible("a[href], button, summary, select, textarea, input")
    .filter((e) => !e.matches(".unseen, .skip") && !inSentence(e))
    .map((e) => (e.matches("[type=checkbox], [type=radio]") ? e.labels[0] ?? e : e))
    .map((e) => [e, e.getBoundingClientRect()])
    .filter(([, box]) => Math.min(box.width, box.height) < 43.9)
    .map(([e, box]) => `${describe(e)} is ${Math.round(box.width)} by ${Math.round(box.height)} px`);
}

/** Lists the parts that scroll sideways, or that are cut off at the side. */
function sidewaysScrolling() {
  const clips = (e) => e === document.documentElement || ["auto", "scroll"].includes(getComputedStyle(e).overflowX) || e.matches(".card, .boxed");
  return visible("html, body :not(input, textarea, select)")
    .filter((e) => e.scrollWidth > e.clientWidth + 1 && clips(e))
    .map((e) => `${describe(e)} is ${e.scrollWidth} px wide, in ${e.clientWidth} px`);
}

/** Lists the amounts that are split over two lines. */
function brokenAmounts() {
  return visible("body :not(textarea, option, .unseen, .unseen *)").flatMap(textNodes).flatMap((node) =>
    [...node.data.matchAll(/(?<![\w.-])\d[\d,]*(\.\d+)?(?![\w-])/g)].filter(({ 0: amount, index }) => {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + amount.length);
      return new Set([...range.getClientRects()].filter((box) => box.width > 0).map((box) => Math.round(box.top))).size > 1;
    }).map(([amount]) => `the amount ${amount} is split in ${describe(node.parentElement)}`));
}

/** Lists the words of the API in what a person reads. Code, exact JSON, ids and the names of a tool's arguments may have them. */
function apiWords() {
  const parts = visible("body *").filter((e) => !e.closest("code, pre, textarea, .ids dd, .call dt"));
  const texts = [
    document.title,
    ...[...parts, ...document.querySelectorAll("option")].flatMap(textNodes).map((node) => node.data),
    ...parts.flatMap((e) => ["placeholder", "title", "aria-label"].map((name) => e.getAttribute(name) ?? "")),
  ];
  const word = /\b(coordinate|challenge|obligation|epoch|lineage)s?\b|\b[a-z]+(_[a-z0-9]+)+\b/i;
  return texts.filter((text) => word.test(text)).map((text) => `"${word.exec(text)[0]}" is a word of the API, in: ${text.trim().slice(0, 80)}`);
}

globalThis.finish = { violations, smallTargets, sidewaysScrolling, brokenAmounts, apiWords };
