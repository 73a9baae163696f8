// The reader's place in a view, kept while the view is drawn afresh.

const CONTROLS = "a, button, input, select, summary, [tabindex]";

/**
 * Names each match by what it says and by how many like it come before, which outlasts new rows.
 * @param {Element} root
 * @param {string} selector
 */
function named(root, selector) {
  /** @type {Map<string, HTMLElement>} */
  const elements = new Map();
  /** @type {Map<string, number>} */
  const seen = new Map();
  for (const element of root.querySelectorAll(selector)) {
    const label = element.getAttribute("name") ?? element.getAttribute("aria-label");
    const name = `${element.tagName} ${label ?? element.textContent}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    if (element instanceof HTMLElement) elements.set(`${name} ${seen.get(name)}`, element);
  }
  return elements;
}

/** From just below the root down to the element. @param {Element} root @param {Element} element */
function lineage(root, element) {
  const line = [];
  for (let each = element; each !== root; each = each.parentElement ?? root) line.unshift(each);
  return line;
}

/**
 * Puts the new view around a field of the old one. The field never leaves the page, for that would
 * cost it its caret, its undo history and any half-composed character.
 * @param {Element[]} old the field's lineage
 * @param {Element[]} fresh that of its twin in the new view, just as long
 */
function buildAround(old, fresh) {
  old.forEach((kept, depth) => {
    const siblings = [...(fresh[depth].parentNode?.childNodes ?? [])];
    const place = siblings.indexOf(fresh[depth]);
    while (kept.previousSibling) kept.previousSibling.remove();
    while (kept.nextSibling) kept.nextSibling.remove();
    // An empty class would make the field differ from its next twin.
    if (kept.className !== fresh[depth].className) kept.className = fresh[depth].className;
    kept.before(...siblings.slice(0, place));
    kept.after(...siblings.slice(place + 1));
  });
}

/** Whether it holds what the reader has typed, and has not yet sent. @param {Element | null} field */
const isEdited = (field) => field instanceof HTMLInputElement && field.value !== field.defaultValue;

/** @param {HTMLElement} root @param {HTMLElement} view @param {[string, HTMLElement]} [focused] */
function replaceView(root, view, focused) {
  const twin = focused && named(view, CONTROLS).get(focused[0]);
  if (twin?.matches("input, select") && focused) {
    const field = focused[1];
    const [old, fresh] = [lineage(root, field), lineage(view, twin)];
    if (old.length === fresh.length && (isEdited(field) || field.isEqualNode(twin)))
      return buildAround(old, fresh);
  }
  root.replaceChildren(...view.childNodes);
  twin?.focus({ preventScroll: true });
  if (twin instanceof HTMLInputElement && twin.type === "text")
    twin.setSelectionRange(twin.value.length, twin.value.length);
}

/**
 * Moves the new view's content into the root, and keeps scrolling, focus, open sections and the
 * field that is being edited.
 * @param {HTMLElement} root
 * @param {HTMLElement} view
 */
export function keepingPlace(root, view) {
  const { scrollX, scrollY } = window;
  const focused = [...named(root, CONTROLS)].find(([, each]) => each === document.activeElement);
  const sections = [...named(root, "details")];
  const panes = [...named(root, ".scroll, pre")].map(([name, pane]) => ({
    name,
    left: pane.scrollLeft,
    top: pane.scrollTop,
  }));

  replaceView(root, view, focused);

  const newSections = named(root, "details");
  for (const [name, old] of sections) {
    newSections.get(name)?.toggleAttribute("open", old.hasAttribute("open"));
  }
  const newPanes = named(root, ".scroll, pre");
  for (const { name, left, top } of panes) newPanes.get(name)?.scrollTo(left, top);
  scrollTo(scrollX, scrollY);
}

/**
 * Returns a function that tells whether a redraw would take something out of the reader's hands.
 * It is never true for long, so a wall display with a parked pointer stays current.
 * @param {HTMLElement} root
 */
export function watchReader(root) {
  let last_ms = -Infinity;
  for (const type of ["pointermove", "pointerdown", "keydown"]) {
    root.addEventListener(type, () => (last_ms = performance.now()));
  }
  return () => {
    const idle_ms = performance.now() - last_ms;
    const pointing = root.querySelector("select:focus, pl-figure :focus-visible");
    if (pointing || getSelection()?.type === "Range") return idle_ms < 30000;
    return idle_ms < 10000 && root.querySelector("pl-figure:hover, :active") !== null;
  };
}
