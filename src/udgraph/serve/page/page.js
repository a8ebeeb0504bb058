// The page: runs a view, which is a text, a model and what is unfolded, and shows its results.

import { byId, copy, counted, download, element, notify } from "./dom.js";
import { hideTip } from "./edges.js";
import { fitsInLink, remember, remembered } from "./link.js";
import { choose, chosen, fillPicker, lookUp } from "./picker.js";
import { sentenceCard } from "./sentence.js";
import { analyse, getJson, isConllu } from "./service.js";

const AT_A_TIME = 20;

let view, opening, running;
let sentences = [];
let examples = [];

const fresh = (text, model) => ({ text, model, open: [], shown: 0 });

function showError(message) {
  Object.assign(byId("error"), { textContent: message, hidden: !message });
}

function showSentences() {
  const list = byId("sentences");
  const wanted = Math.min(sentences.length, Math.max(view.shown, AT_A_TIME));
  for (let number = list.children.length + 1; number <= wanted; number++) {
    const onToggle = isOpen => {
      view.open = isOpen ? [...view.open, number] : view.open.filter(own => own !== number);
      remember(view);
    };
    const options = { language: byId("text").lang, isOpen: view.open.includes(number), onToggle };
    list.append(sentenceCard(sentences[number - 1], number, options));
  }
  const rest = sentences.length - wanted;
  byId("more").hidden = !rest;
  byId("more").textContent = `Show more (${counted(rest, "sentence")} left)`;
  byId("legend").hidden = !sentences.length;
}

function tally() {
  const words = sentences.reduce((sum, sentence) => sum + sentence.words, 0);
  return `${counted(sentences.length, "sentence")}, ${counted(words, "word")}`;
}

function setRunning(controller, status) {
  const hadFocus = document.activeElement === byId("stop");
  running = controller;
  byId("status").textContent = status;
  byId("running").hidden = !controller;
  byId("actions").hidden = Boolean(controller) || !sentences.length;
  byId("sentences").setAttribute("aria-busy", Boolean(controller));
  byId("progress").removeAttribute("value");
  if (hadFocus) byId("parse").focus();
}

async function parse(text, model) {
  const controller = new AbortController();
  const length = [...text].length; // As the server counts.
  setRunning(controller, "Parsing…");
  try {
    for await (const more of analyse(text, model, controller.signal)) {
      if (controller.signal.aborted) return;
      sentences = sentences.concat(more);
      showSentences();
      byId("status").textContent = `Parsing… ${tally()} so far`;
      if (sentences.at(-1)?.end) byId("progress").value = sentences.at(-1).end / length;
    }
  } catch (error) {
    if (!controller.signal.aborted) showError(error.message);
  }
  if (!controller.signal.aborted) setRunning(null, sentences.length ? tally() : "");
}

function markExample() {
  for (const { button, text } of examples) button.setAttribute("aria-pressed", text === view.text);
}

function styleText() {
  byId("text").classList.toggle("as-conllu", isConllu(byId("text").value));
}

function show(next) {
  running?.abort();
  hideTip();
  [view, sentences] = [next, []];
  const entry = lookUp(view.model || opening.model);
  byId("text").value = view.text;
  byId("sentences").replaceChildren();
  showSentences();
  setRunning(null, "");
  markExample();
  styleText();
  choose(entry ?? chosen());
  if (!entry) return showError(`This server has no model “${view.model}”. Pick a language, and press Parse.`);
  showError("");
  if (view.text.trim()) parse(view.text, entry.name);
  else byId("status").textContent = "Type or paste some text, or try an example.";
}

function go(text, model) {
  const next = fresh(text, model);
  remember(next, true);
  show(next);
}

function addExample({ name, language, text }) {
  const model = () => (chosen().language === language ? chosen() : lookUp(language)).name;
  const button = element("button", { onclick: () => go(text, model()) }, name);
  byId("examples").append(button);
  return { button, language, text };
}

/** The user's own text stays when the language changes, but an example gives way. */
function textFor(language) {
  const text = byId("text").value;
  const shown = examples.find(example => example.text === text);
  if (!shown || shown.language === language) return text;
  return examples.find(example => example.language === language)?.text ?? "";
}

function listen() {
  byId("text").oninput = styleText;
  byId("text").onkeydown = event => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("form").requestSubmit();
  };
  byId("stop").onclick = () => {
    running.abort();
    setRunning(null, `Stopped after ${tally()}`);
  };
  byId("more").onclick = () => {
    const count = byId("sentences").children.length;
    view.shown = count + AT_A_TIME;
    remember(view);
    showSentences();
    byId("sentences").children[count].querySelector(".drawing").focus();
  };
  const conllu = () => sentences.map(sentence => sentence.conllu).join("");
  byId("copy-all").onclick = () => copy(conllu(), "CoNLL-U");
  byId("save-all").onclick = () => download(conllu(), "udgraph.conllu");
  byId("copy-link").onclick = () => {
    if (!fitsInLink(view)) return notify("This text is too long for a link. Download it instead.");
    remember(view);
    copy(location.href, "Link");
  };
  addEventListener("popstate", () => show(remembered() ?? structuredClone(opening)));
}

async function start() {
  const [offer, all] = await Promise.all([getJson("languages"), getJson("examples.json")]);
  fillPicker(offer.languages, () => go(textFor(chosen().language), chosen().name));
  byId("form").addEventListener("submit", () => go(byId("text").value, chosen().name));
  choose(lookUp(offer.default_model));
  examples = all.filter(example => lookUp(example.language)).map(addExample);
  byId("examples").hidden = !examples.length;
  const first = examples.find(example => example.language === chosen().language);
  opening = fresh(first?.text ?? "", offer.default_model);
  listen();
  const typed = byId("text").value;
  show(remembered() ?? { ...structuredClone(opening), ...(typed && { text: typed }) });
}

byId("form").addEventListener("submit", event => event.preventDefault());
start().catch(error => showError(error.message));
