// Pans and zooms the lineage picture, by pointer, wheel and keyboard. When a node is expanded, it stays where it is.

/** The least scale at which names can be read. A lineage that would need less opens larger, around its focus. */
const legible = 0.62;

const view = { x: 0, y: 0, scale: 1 };

/** @type {{ key: string, x: number, y: number } | undefined} The node to hold still, and where it is on screen. */
let anchor;

/** @returns {{ canvas: HTMLElement, svg: SVGSVGElement } | undefined} */
function parts() {
  const canvas = document.getElementById("canvas");
  const svg = canvas?.querySelector("svg");
  return canvas && svg ? { canvas, svg } : undefined;
}

/**
 * @param {number} dx
 * @param {number} dy
 */
function pan(dx, dy) {
  view.x += dx;
  view.y += dy;
  parts()?.svg.style.setProperty("transform", `translate(${view.x}px, ${view.y}px) scale(${view.scale})`);
}

/**
 * Zooms about a point on screen, by default the canvas's middle.
 * @param {number} factor
 * @param {{ clientX: number, clientY: number }} [at]
 */
function zoom(factor, at) {
  const box = parts()?.canvas.getBoundingClientRect();
  if (!box) return;
  const [x, y] = at ? [at.clientX - box.x, at.clientY - box.y] : [box.width / 2, box.height / 2];
  const change = Math.min(2.5, Math.max(0.05, view.scale * factor)) / view.scale;
  view.scale *= change;
  pan((x - view.x) * (1 - change), (y - view.y) * (1 - change));
}

/** @param {number} least The scale under which it gives up showing everything. */
function fit(least) {
  const found = parts();
  if (!found) return;
  const { canvas, svg } = found;
  const [width, height] = [svg.width.baseVal.value, svg.height.baseVal.value];
  const whole = Math.min(1.1, canvas.clientWidth / width, canvas.clientHeight / height);
  view.scale = whole >= least ? whole : 0.8;
  view.x = view.y = 0;
  pan(0, 0);
  const box = canvas.getBoundingClientRect();
  const focus = (svg.querySelector(".focus") ?? svg).getBoundingClientRect();
  /** @type {(room: number, size: number, middle: number) => number} Centres the focus, but leaves no side empty. */
  const place = (room, size, middle) => (size <= room + 1 ? (room - size) / 2 : Math.min(0, Math.max(room - size, room / 2 - middle)));
  pan(
    place(box.width, width * view.scale, focus.x + focus.width / 2 - box.x),
    place(box.height, height * view.scale, focus.y + focus.height / 2 - box.y),
  );
}

/** @param {Element} element Is brought into sight, if it is not. */
function reveal(element) {
  const box = parts()?.canvas.getBoundingClientRect();
  if (!box) return;
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const gap = 24;
  pan(
    Math.max(0, box.left + gap - left) + Math.min(0, box.right - gap - right),
    Math.max(0, box.top + gap - top) + Math.min(0, box.bottom - gap - bottom),
  );
}

/** @param {EventTarget | null} target The edges of its node, if it is in one, stand out. */
function highlight(target) {
  const node = target instanceof Element ? target.closest(".node")?.getAttribute("data-node") : undefined;
  for (const edge of document.querySelectorAll(".picture .edge")) {
    edge.classList.toggle("near", edge.getAttribute("data-from") === node || edge.getAttribute("data-to") === node);
  }
}

/** @param {HTMLElement} canvas */
function listen(canvas) {
  let travelled = 0;
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    if (event.isPrimary) pointers.clear();
    pointers.set(event.pointerId, event);
    travelled = 0;
  });
  canvas.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last || !event.buttons) return;
    pointers.set(event.pointerId, event);
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    /** @type {(a: PointerEvent, b: PointerEvent) => number} */
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (other) zoom(apart(event, other) / Math.max(1, apart(last, other)), other);
    else pan(event.clientX - last.clientX, event.clientY - last.clientY);
    travelled += apart(event, last);
    if (travelled > 4) canvas.setPointerCapture(event.pointerId); // which also keeps a drag from ending in a click on a link
  });
  canvas.addEventListener("pointerup", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("dragstart", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.0015)), event); // a pinch on a trackpad comes with ctrlKey
  });
  canvas.addEventListener("keydown", (event) => {
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => pan(60, 0), ArrowRight: () => pan(-60, 0), ArrowUp: () => pan(0, 60), ArrowDown: () => pan(0, -60),
      "+": () => zoom(1.25), "=": () => zoom(1.25), "-": () => zoom(0.8), 0: () => fit(0),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  canvas.addEventListener("pointerover", ({ target }) => highlight(target));
  canvas.addEventListener("focusin", ({ target }) => {
    highlight(target);
    if (target instanceof SVGElement && target.matches(":focus-visible")) reveal(target);
  });
}

function start() {
  const found = parts();
  if (!found) return;
  listen(found.canvas);
  const held = [...found.svg.querySelectorAll(".node")].find((node) => node.getAttribute("data-key") === anchor?.key);
  if (!anchor || !held) return fit(found.canvas.closest(".map") ? 0 : legible); // a map has no focus, so it opens whole
  pan(0, 0);
  const now = (held.querySelector(".card") ?? held).getBoundingClientRect();
  pan(anchor.x - now.x, anchor.y - now.y);
  // What it has just shown must be in sight too.
  const index = held.getAttribute("data-node");
  for (const edge of found.svg.querySelectorAll(`.edge[data-from="${index}"], .edge[data-to="${index}"]`)) {
    for (const end of ["data-from", "data-to"]) {
      const node = found.svg.querySelector(`[data-node="${edge.getAttribute(end)}"]`);
      if (node && !known.has(node.getAttribute("data-key"))) reveal(node);
    }
  }
  reveal(held);
  held.querySelector("a")?.focus({ preventScroll: true });
}

/** @type {Set<string | null>} The keys of the nodes in the picture before this one. */
let known = new Set();

document.addEventListener("live:before", (event) => {
  const node = event instanceof CustomEvent && event.detail instanceof Element ? event.detail.closest(".node") : null;
  const box = node?.querySelector(".card")?.getBoundingClientRect();
  anchor = box && { key: node?.getAttribute("data-key") ?? "", x: box.x, y: box.y };
  known = new Set([...document.querySelectorAll(".picture .node")].map((each) => each.getAttribute("data-key")));
});
document.addEventListener("live:after", start);
document.addEventListener("click", ({ target }) => {
  const factor = target instanceof HTMLElement && target.dataset.zoom;
  if (factor === "0") fit(0);
  else if (factor) zoom(Number(factor));
});
start();
