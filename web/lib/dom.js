// Building elements. Strings always become text nodes, so no name or note can turn into markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | (Leaf | (Leaf | Leaf[])[])[]} Child Absent ones are skipped. */
/** @typedef {Record<string, any>} Attributes `onclick` and kin are listeners; `style` an object. */

/** @param {Child[]} children */
function nodesOf(children) {
  const leaves = children.flat(3).filter((child) => child || child === 0);
  return leaves.map((child) => (child instanceof Node ? child : String(child)));
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The Content-Security-Policy forbids the attribute, but not the property.
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodesOf(children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes | string} attributes a string is the class
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const named = typeof attributes === "string" ? { class: attributes || null } : attributes;
  return fill(document.createElement(tag), named, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Element} parent @param {Child[]} children */
export function put(parent, ...children) {
  parent.replaceChildren(...nodesOf(children));
}

/** The pieces that are present, with dots between them. @param {Child[]} pieces */
export function dotted(...pieces) {
  const present = pieces.map((piece) => nodesOf([piece])).filter((piece) => piece.length);
  return present.flatMap((piece, i) => (i ? [" · ", ...piece] : piece));
}
