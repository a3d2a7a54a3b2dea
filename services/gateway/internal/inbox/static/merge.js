// @ts-check
// Brings a part of the page up to date with a fresh copy of it. Elements that are in both stay in place, and with them
// the focus, the selection, what was typed or ticked, and which folds are open.

import { all } from "./dom.js";

/** Notes that scripts have added, which a fresh copy never has. */
const notes = ".refusal, .kept";

/** Returns what tells a node from its siblings. An element about one record must never be reused for another,
 * because it may hold what was typed about its own. @param {Node} node @returns {string} */
function identify(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const own = node.getAttribute("id") ?? node.getAttribute("action") ?? node.getAttribute("href");
  const inner = node.matches("li, tr, details, section, article") ? node.querySelector("[id], [action], [href]") : null;
  const control = node.matches("button, [type=checkbox], [type=radio]") ? node.getAttribute("value") ?? node.getAttribute("formaction") : "";
  const label = node.matches("label") ? node.querySelector("[name]")?.getAttribute("name") : "";
  return [node.nodeName, own ?? (inner && identify(inner)), node.getAttribute("name"), control, label].join(" ");
}

/** Reports whether a node is a field of a form in which somebody has typed. All the fields of such a form stay
 * as they are, because the hidden ones say which version the person was changing. @param {Node} node */
function inUse(node) {
  const form = (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) && node.closest("form");
  const fields = form ? /** @type {HTMLInputElement[]} */ (all("textarea, input:not([type=checkbox], [type=radio])", form)) : [];
  return fields.some((field) => field.value !== field.defaultValue);
}

/** @param {Node} node @param {Node} fresh */
function update(node, fresh) {
  if (!(node instanceof Element && fresh instanceof Element)) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
  } else if (!inUse(node)) {
    for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === "open" || value === node.getAttribute(name)) continue;
      if (value === null) node.removeAttribute(name);
      else node.setAttribute(name, value);
    }
    mergeChildren(node, fresh);
  }
}

/** @param {Element} parent @param {Element} fresh */
function mergeChildren(parent, fresh) {
  const olds = [...parent.childNodes].filter((node) => !(node instanceof Element && node.matches(notes)));
  /** @type {Map<string, ChildNode[]>} */
  const unused = new Map();
  for (const node of olds.reverse()) {
    const key = identify(node);
    if (!unused.get(key)?.push(node)) unused.set(key, [node]);
  }
  const nodes = [...fresh.childNodes].map((node) => {
    const old = unused.get(identify(node))?.pop();
    if (old && !old.isEqualNode(node)) update(old, node);
    return old ?? node;
  });
  for (const node of [...unused.values()].flat()) node.remove();

  // Moving an element would take the focus from it, so the one that has the focus stays, and the others move round it.
  const fixed = Math.max(0, nodes.findIndex((node) => node.parentNode === parent && node.contains(document.activeElement)));
  if (nodes.length && nodes[fixed].parentNode !== parent) parent.prepend(nodes[fixed]);
  for (let i = fixed + 1; i < nodes.length; i++) if (neighbour(nodes[i - 1], "nextSibling") !== nodes[i]) nodes[i - 1].after(nodes[i]);
  for (let i = fixed - 1; i >= 0; i--) if (neighbour(nodes[i + 1], "previousSibling") !== nodes[i]) nodes[i + 1].before(nodes[i]);
}

/** Returns the nearest sibling that is not a note. @param {ChildNode} node @param {"nextSibling" | "previousSibling"} side */
function neighbour(node, side) {
  let next = node[side];
  while (next instanceof Element && next.matches(notes)) next = next[side];
  return next;
}

/** Updates a region. If a form goes, a note about its refusal stays, since it may say why.
 * @param {HTMLElement} region @param {HTMLElement} fresh */
export function merge(region, fresh) {
  if (region.isEqualNode(fresh)) return;
  const refusals = all(".refusal", region);
  mergeChildren(region, fresh);
  region.prepend(...refusals.filter((note) => !note.isConnected));
}
