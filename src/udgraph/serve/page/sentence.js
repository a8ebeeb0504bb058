// One sentence's card: its drawing, its frames, the edges that its graph adds, and its CoNLL-U.

import { byId, copy, download, element, isolated, notify } from "./dom.js";
import { drawing } from "./service.js";

const COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC";
const FLAGS = ["negated", "passive", "elided", "hypothetical", "question"];
const FACTUALITIES = { denied: "denied", open: "left open" };
const PERSONS = { 1: "1st person", 2: "2nd person", 3: "3rd person" };
const MOST_MATCHES = 12;
const TIP_MARGIN = 8;

/** `onToggle` hears whether the CoNLL-U is now shown. */
export function sentenceCard(sentence, number, { matches, isOpen, onToggle }) {
  const card = byId("sentence").content.firstElementChild.cloneNode(true);
  const part = name => card.querySelector(`.${name}`);
  const language = sentence.language ?? "";
  part("number").textContent = number;
  Object.assign(part("text"), { textContent: sentence.text, lang: language });
  part("caption").textContent = `${provenance(sentence)} · compchain ${sentence.compchain ?? "∅"}`;
  part("drawing").append(picture(sentence.svg));
  showMatches(matches, wordsOf(sentence.conllu), part("matches"), part("drawing"));
  showEdges(sentence, part("edges"), part("drawing"));
  showFrames(card, sentence);

  const reveal = isShown => {
    part("reveal").setAttribute("aria-expanded", isShown);
    part("conllu").hidden = !isShown;
    part("conllu").replaceChildren(...(isShown ? conlluTable(sentence.conllu) : []));
  };
  reveal(isOpen);
  part("reveal").onclick = () => {
    reveal(part("conllu").hidden);
    onToggle(!part("conllu").hidden);
  };

  const name = `sentence-${number}`;
  const withSvg = use => () => drawing(sentence.conllu).then(use, error => notify(error.message));
  part("copy").onclick = () => copy(sentence.conllu, "CoNLL-U");
  part("save").onclick = () => download(sentence.conllu, `${name}.conllu`);
  part("copy-svg").onclick = withSvg(svg => copy(svg, "SVG"));
  part("save-svg").onclick = withSvg(svg => download(svg, `${name}.svg`, "image/svg+xml"));
  return card;
}

/** The language, the model and the profile that a sentence's analysis comes from. */
export function provenance({ language_name, model, profile, is_foreign }) {
  if (is_foreign) return `${language_name}, not parsed`;
  const tree = model ? `model ${model}` : "tree as given";
  return [language_name, tree, profile ? `profile ${profile}` : "graph as given"].filter(Boolean).join(", ");
}

const nothing = (tag, text) => element(tag, { className: "nothing" }, text);
const flag = name => element("span", { className: "flag" }, name);

function picture(source) {
  const svg = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
  svg.style.setProperty("--width", `${svg.getAttribute("width")}px`);
  svg.setAttribute("aria-hidden", "true"); // The lists and the table say the same in words.
  return svg;
}

/** A match gives the ID of each named node. */
function showMatches(matches, words, list, drawing) {
  const form = id => isolated(words.find(word => word.ID === id)?.FORM ?? "root");
  for (const id of matches.flatMap(Object.values)) {
    drawing.querySelector(`[data-marks="node-${id}"]`)?.classList.add("matched");
  }
  for (const match of matches.slice(0, MOST_MATCHES)) {
    const named = Object.entries(match).flatMap(([name, id]) => [", ", `${name} = `, form(id)]);
    if (named.length) list.append(element("li", {}, ...named.slice(1)));
  }
  if (matches.length > MOST_MATCHES) list.append(element("li", {}, `${matches.length - MOST_MATCHES} more`));
}

// CoNLL-U

const columnsOf = conllu => (conllu.match(/^# global.columns = (.*)/)?.[1] ?? COLUMNS).split(" ");
const rowsOf = conllu => conllu.split("\n").filter(line => /^[^#]/.test(line)).map(line => line.split("\t"));

function wordsOf(conllu) {
  const columns = columnsOf(conllu);
  return rowsOf(conllu).map(cells => Object.fromEntries(cells.map((cell, at) => [columns[at], cell])));
}

function conlluTable(conllu) {
  const row = (tag, cells) => element("tr", {}, ...cells.map(cell => element(tag, {}, cell)));
  const comments = conllu.split("\n").filter(line => line[0] === "#").map(line => {
    const [, key, value] = line.match(/^([^=]*=? ?)(.*)/s);
    return element("p", {}, key, isolated(value));
  });
  const rows = rowsOf(conllu).map(cells => row("td", cells));
  return [...comments, element("table", {}, row("th", columnsOf(conllu)), ...rows)];
}

// Frames

export function showFrames(card, { frames, conllu }) {
  const words = wordsOf(conllu);
  const blocks = frames.map(frame => frameBlock(frame, words));
  card.querySelector(".frames").replaceChildren(...(frames.length ? blocks : [nothing("p", "No predicate was found.")]));
}

/** A phrase, and the name of what it stands for if that says more. */
function withReferent(phrase, text, referent) {
  const name = element("span", { className: "referent" }, "= ", isolated(referent));
  return element("dd", {}, phrase, ...(text.includes(referent) ? [] : [" ", name]));
}

function frameBlock(frame, words) {
  const name = isolated(`${frame.copula} ${frame.predicate}`.trim());
  const notes = [...FLAGS.filter(key => frame[key]), frame.modal, FACTUALITIES[frame.factuality]];
  const all = [...frame.arguments, ...frame.conditions];
  const rows = all.flatMap((argument, at) => argumentRow(argument, all.slice(0, at), words));
  const { source, source_referent } = frame;
  if (source) rows.push(element("dt", {}, "according to"), withReferent(isolated(source), source, source_referent));
  return element(
    "div",
    { className: "frame" },
    element("h4", {}, name, ...notes.filter(Boolean).map(flag)),
    element("dl", {}, ...rows),
  );
}

function argumentRow(argument, earlier, words) {
  const { role, marker, conjunction, text, referent, person, number, inferred } = argument;
  const faint = word => element("span", { className: "marker" }, word);
  const phrase = isolated(text || `(${["dropped", PERSONS[person], number].filter(Boolean).join(", ")})`);
  if (marker && isPostposed(argument, words)) phrase.append(" ", faint(marker));
  else if (marker) phrase.prepend(faint(marker), " ");
  if (conjunction && earlier.some(other => other.role === role && other.conjunction === conjunction)) {
    phrase.prepend(faint(conjunction), " ");
  }
  const value = withReferent(phrase, text, referent);
  if (inferred) value.append(" ", flag("inferred"));
  return [element("dt", {}, role.replace("_", " ")), value];
}

/** Whether a marker follows its phrase. A conjunct may have none, and then the sentence decides. */
function isPostposed({ head }, words) {
  const markers = words.filter(word => /^(case|mark)\b/.test(word.DEPREL));
  const attached = markers.filter(word => word.HEAD === head);
  const deciding = attached.length ? attached : markers;
  return 2 * deciding.filter(word => Number(word.ID) > Number(word.HEAD)).length > deciding.length;
}

// The edges that the graph adds, and the tip that tells which rule made each

function whyNoEdges({ profile, is_foreign, language_name }) {
  if (is_foreign) return `Nothing: no model here knows ${language_name}.`;
  if (profile) return "Nothing: the tree says it all.";
  return "The graph that you gave repeats the tree. It was kept, and the enhancer did not run.";
}

/** Fills the list, and ties each of its entries to its arc in the drawing. */
function showEdges(sentence, list, drawing) {
  if (!sentence.edges.length) list.append(nothing("li", whyNoEdges(sentence)));
  const firstText = drawing.querySelector("text");
  sentence.edges.forEach((edge, index) => {
    const [line, label] = drawing.querySelectorAll(`[data-marks="edge-${index}"]`);
    // A line of one pixel is hard to point at, so invisible copies take the pointer.
    const [narrow, wide] = [line.cloneNode(), line.cloneNode()];
    narrow.classList.add("target");
    wide.classList.add("target", "wide");
    firstText.before(narrow);
    line.ownerSVGElement.prepend(wide);
    const button = edgeButton(edge);
    const shapes = [button, line, narrow, wide, label];
    for (const shape of shapes) {
      const anchor = () => (shape === button ? button.getBoundingClientRect() : under(label));
      const show = () => showTip(edge, shapes, anchor());
      for (const event of ["pointerenter", "click"]) shape.addEventListener(event, show);
      if (shape === button) button.addEventListener("focus", show);
      shape.addEventListener("pointerleave", event => event.pointerType === "touch" || hideTip());
    }
    button.addEventListener("blur", hideTip);
    for (const event of ["focus", "click"]) {
      button.addEventListener(event, () => bringIntoView(label, drawing));
    }
    list.append(element("li", {}, button));
  });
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

/** The label's place, stretched down past the other arcs, which a tip must not hide. */
function under(label) {
  const { left, right, top } = label.getBoundingClientRect();
  return { left, right, top, bottom: label.ownerSVGElement.getBoundingClientRect().bottom - TIP_MARGIN };
}

function bringIntoView(label, drawing) {
  const [box, frame] = [label, drawing].map(part => part.getBoundingClientRect());
  if (box.left < frame.left || box.right > frame.right) {
    drawing.scrollBy((box.left + box.right - frame.left - frame.right) / 2, 0);
  }
}

function showTip(edge, shapes, anchor) {
  hideTip();
  for (const shape of shapes) shape.classList.add("lit");
  shapes[0].setAttribute("aria-describedby", "tip");
  const tip = byId("tip");
  tip.replaceChildren(element("b", {}, edge.title), element("span", {}, edge.reason));
  if (edge.rule) {
    // The classifier does not judge every rule, and those that it skips have the probability 1.
    const chance = (edge.probability ?? 1) < 1 ? `, ${Math.round(100 * edge.probability)}% likely` : "";
    tip.append(element("small", {}, `Rule “${edge.rule}”${chance}`));
  }
  Object.assign(tip.style, { left: "0", top: "0" });
  tip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tip;
  const room = document.documentElement.clientWidth - width - TIP_MARGIN;
  const left = Math.max(TIP_MARGIN, Math.min((anchor.left + anchor.right - width) / 2, room));
  const fitsBelow = anchor.bottom + TIP_MARGIN + height < innerHeight;
  const top = fitsBelow ? anchor.bottom + TIP_MARGIN : anchor.top - TIP_MARGIN - height;
  Object.assign(tip.style, { left: `${left + scrollX}px`, top: `${top + scrollY}px` });
}

export function hideTip() {
  byId("tip").hidden = true;
  for (const lit of document.querySelectorAll(".lit")) {
    lit.classList.remove("lit");
    lit.removeAttribute("aria-describedby");
  }
}

addEventListener("keydown", event => event.key === "Escape" && hideTip());
addEventListener("pointerdown", event => event.target.closest(".lit") || hideTip());
