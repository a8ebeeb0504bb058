// The edges that the graph adds: their list, and the tip that tells which rule made each.

import { byId, element, isolated } from "./dom.js";

const MARGIN = 8;

export function hideTip() {
  byId("tip").hidden = true;
  for (const lit of document.querySelectorAll(".lit")) {
    lit.classList.remove("lit");
    lit.removeAttribute("aria-describedby");
  }
}

function showTip(edge, shapes, anchor) {
  hideTip();
  for (const shape of shapes) shape.classList.add("lit");
  shapes[0].setAttribute("aria-describedby", "tip");
  const tip = byId("tip");
  tip.replaceChildren(element("b", {}, edge.title), element("span", {}, edge.reason));
  if (edge.rule) {
    // Some rules are not judged, and their edges have the probability 1.
    const chance = (edge.probability ?? 1) < 1 ? `, ${Math.round(100 * edge.probability)}% likely` : "";
    tip.append(element("small", {}, `Rule “${edge.rule}”${chance}`));
  }
  Object.assign(tip.style, { left: "0", top: "0" });
  tip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tip;
  const room = document.documentElement.clientWidth - width - MARGIN;
  const left = Math.max(MARGIN, Math.min((anchor.left + anchor.right - width) / 2, room));
  const fitsBelow = anchor.bottom + MARGIN + height < innerHeight;
  const top = fitsBelow ? anchor.bottom + MARGIN : anchor.top - MARGIN - height;
  Object.assign(tip.style, { left: `${left + scrollX}px`, top: `${top + scrollY}px` });
}

/** The label's place, stretched down past the other arcs, which a tip must not hide. */
function under(label) {
  const { left, right, top } = label.getBoundingClientRect();
  return { left, right, top, bottom: label.ownerSVGElement.getBoundingClientRect().bottom - MARGIN };
}

function edgeButton(edge) {
  return element(
    "button",
    {},
    element("code", {}, edge.label),
    element("span", {}, isolated(edge.head_form), " → ", isolated(edge.dependent_form)),
    element("small", {}, edge.title),
  );
}

/** Fills the list, and ties each of its entries to its arc in the drawing. */
export function showEdges(edges, list, drawing) {
  edges.forEach((edge, index) => {
    const [line, label] = drawing.querySelectorAll(`[data-marks="edge-${index}"]`);
    const target = line.cloneNode(); // A line of one pixel is hard to point at.
    target.classList.add("target");
    line.after(target);
    const button = edgeButton(edge);
    const shapes = [button, line, target, label];
    for (const shape of shapes) {
      const anchor = () => (shape === button ? button.getBoundingClientRect() : under(label));
      const show = () => showTip(edge, shapes, anchor());
      for (const event of ["pointerenter", "click"]) shape.addEventListener(event, show);
      shape.addEventListener("pointerleave", event => event.pointerType === "touch" || hideTip());
      if (shape === button) button.addEventListener("focus", show);
    }
    button.addEventListener("blur", hideTip);
    for (const event of ["focus", "click"]) {
      button.addEventListener(event, () => bringIntoView(label, drawing));
    }
    list.append(element("li", {}, button));
  });
  if (!edges.length) list.append(element("li", { className: "nothing" }, "Nothing: the tree says it all."));
}

function bringIntoView(label, drawing) {
  const [own, frame] = [label, drawing].map(part => part.getBoundingClientRect());
  if (own.left < frame.left || own.right > frame.right) {
    drawing.scrollBy((own.left + own.right - frame.left - frame.right) / 2, 0);
  }
}

addEventListener("keydown", event => event.key === "Escape" && hideTip());
addEventListener("pointerdown", event => event.target.closest(".lit") || hideTip());
