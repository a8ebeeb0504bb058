// What the pages that list drawn sentences share. Users' text goes in only as text.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), className && { className });
  made.append(...children);
  return made;
}

const isolated = (text) => element("bdi", "", text);

const unpacked = new Map();

function unpack(packed) {
  if (!unpacked.has(packed)) {
    const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    unpacked.set(packed, new Response(stream).json());
  }
  return unpacked.get(packed);
}

function glow(shape) {
  const made = document.createElementNS(shape.namespaceURI, shape.tagName === "path" ? "path" : "rect");
  const box = shape.getBBox();
  const attributes = shape.tagName === "path"
    ? { d: shape.getAttribute("d") }
    : { x: box.x - 3, y: box.y - 1, width: box.width + 6, height: box.height + 2, rx: 4 };
  for (const [name, value] of Object.entries({ ...attributes, class: "glow" })) made.setAttribute(name, value);
  return made;
}

const LONG_ARC_MARGIN = 60;

// An arc that is wider than the view has its label in the middle, far from both its words.
// The label moves beside the dependent, and names the head.
function anchorLongArc(drawing, path) {
  const [head, dependent] = [0, path.getTotalLength()].map((length) => path.getPointAtLength(length).x);
  if (Math.abs(head - dependent) < drawing.clientWidth - 2 * LONG_ARC_MARGIN) return null;
  const label = every(".label", drawing)[every("path", drawing).indexOf(path)];
  const words = every("text:not(.label, .tag)", drawing);
  const distance = (word, x) => Math.abs(word.getAttribute("x") - x);
  const [from, to] = [head, dependent].map((x) => words.reduce((a, b) => (distance(a, x) <= distance(b, x) ? a : b)));
  label.textContent += ` of \u2068${from.textContent}\u2069`;
  label.setAttribute("x", dependent + Math.sign(head - dependent) * (label.getComputedTextLength() / 2 + 12));
  return { path, label, from, to };
}

// Scroll positions that between them show every mark: one for all, where they fit.
// A long arc has a stop at its dependent and, after all the others, one at its head.
function scrollStops(drawing, shapes) {
  const arcs = shapes.filter((shape) => shape.tagName === "path");
  const long = arcs.map((path) => anchorLongArc(drawing, path)).filter(Boolean);
  for (const path of every("path.related", drawing)) anchorLongArc(drawing, path);
  const frame = drawing.getBoundingClientRect();
  const extent = (...parts) => {
    const boxes = parts.map((part) => part.getBoundingClientRect());
    return [Math.min(...boxes.map((box) => box.left)), Math.max(...boxes.map((box) => box.right))];
  };
  // In either direction of writing, the sentence starts where the offset is 0.
  const offset = ([left, right]) => (left + right - frame.left - frame.right) / 2;
  const labels = every(".label", drawing);
  const arcLabels = new Set(every("path", drawing).map((path, n) => arcs.includes(path) && labels[n]));
  const marks = shapes.filter((shape) => !arcLabels.has(shape) && !long.some(({ path }) => path === shape));
  const near = [...marks.map((shape) => extent(shape)), ...long.map(({ label, to }) => extent(label, to))];
  near.sort((a, b) => Math.abs(offset(a)) - Math.abs(offset(b)));
  const views = [];
  for (const [left, right] of [...near, ...long.map(({ from }) => extent(from))]) {
    const view = views.find(([a, b]) => Math.max(b, right) - Math.min(a, left) < frame.width - LONG_ARC_MARGIN);
    if (view) view.splice(0, 2, Math.min(view[0], left), Math.max(view[1], right));
    else views.push([left, right]);
  }
  return views.map(offset);
}

// Once the articles are laid out. The glows come last, so that measuring needs few layouts.
function pointOut(articles) {
  const measured = articles.flatMap((article) => {
    const drawing = article.querySelector(".drawing");
    const shapes = drawing ? every(".marked", drawing) : [];
    if (!shapes.length) return [];
    return [{ article, drawing, shapes, stops: scrollStops(drawing, shapes), glows: shapes.map(glow) }];
  });
  for (const { article, drawing, shapes, stops, glows } of measured) {
    shapes.forEach((shape, n) => (shape.tagName === "path" ? drawing.firstChild.prepend(glows[n]) : shape.before(glows[n])));
    if (stops.length > 1) {
      let stop = 0;
      const next = element("button", "", "Next mark");
      next.onclick = () => (drawing.scrollLeft = stops[++stop % stops.length]);
      article.firstChild.append(next);
    }
  }
  for (const { drawing, stops } of measured) drawing.scrollLeft = stops[0];
}
