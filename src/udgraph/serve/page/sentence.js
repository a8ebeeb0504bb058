// One sentence's card: its drawing, frames and CoNLL-U.

import { byId, copy, download, element, isolated, notify } from "./dom.js";
import { showEdges } from "./edges.js";
import { drawing } from "./service.js";

const COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC";
const FLAGS = ["negated", "passive", "elided", "hypothetical"];

const flag = name => element("span", { className: "flag" }, name);

function argumentRow({ role, marker, conjunction, text, inferred }, place, all) {
  const isJoined = all.slice(0, place).some(own => own.role === role && own.conjunction === conjunction);
  const opening = `${isJoined ? conjunction : ""} ${marker}`.trim();
  const phrase = isolated(text);
  if (opening) phrase.prepend(element("span", { className: "marker" }, opening), " ");
  const value = element("dd", {}, phrase, ...(inferred ? [" ", flag("inferred")] : []));
  return [element("dt", {}, role.replace("_", " ")), value];
}

function frameBlock(frame) {
  const name = isolated(`${frame.copula} ${frame.predicate}`.trim());
  const notes = [...FLAGS.filter(own => frame[own]), frame.modal].filter(Boolean);
  return element(
    "div",
    { className: "frame" },
    element("h4", {}, name, ...notes.map(flag)),
    element("dl", {}, ...[...frame.arguments, ...frame.conditions].flatMap(argumentRow)),
  );
}

function conlluTable(conllu) {
  const lines = conllu.trimEnd().split("\n");
  const columns = conllu.match(/^# global.columns = (.*)/)?.[1] ?? COLUMNS;
  const row = (tag, cells) => element("tr", {}, ...cells.map(cell => element(tag, {}, cell)));
  const rows = lines.filter(line => line[0] !== "#").map(line => row("td", line.split("\t")));
  const comments = lines.filter(line => line[0] === "#").map(line => {
    const [, key, value] = line.match(/^([^=]*=? ?)(.*)/s);
    return element("p", {}, key, isolated(value));
  });
  return [...comments, element("table", {}, row("th", columns.split(" ")), ...rows)];
}

function picture(source) {
  const svg = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
  svg.style.setProperty("--width", `${svg.getAttribute("width")}px`);
  svg.setAttribute("aria-hidden", "true"); // The lists and the table say the same in words.
  return svg;
}

/** `onToggle` hears whether the CoNLL-U is now shown. */
export function sentenceCard(sentence, number, { language, isOpen, onToggle }) {
  const card = byId("sentence").content.firstElementChild.cloneNode(true);
  const part = name => card.querySelector(`.${name}`);
  part("number").textContent = number;
  Object.assign(part("text"), { textContent: sentence.text, lang: language });
  part("drawing").append(picture(sentence.svg));
  showEdges(sentence.edges, part("edges"), part("drawing"));
  part("frames").append(...sentence.frames.map(frameBlock));
  if (!sentence.frames.length) {
    part("frames").append(element("p", { className: "nothing" }, "No predicate was found."));
  }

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
