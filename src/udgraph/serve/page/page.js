// The page shows a view: a text, the choices in the menus, a search, and what is unfolded.
// The view stands after the "#" of the address, which browsers send to no server.

import { byId, copy, counted, download, element, notify } from "./dom.js";
import { hideTip, provenance, sentenceCard, showFrames } from "./sentence.js";
import { analyse, getJson, isConllu, search } from "./service.js";

const MENUS = ["language", "model", "profile"];
const FIELDS = ["text", ...MENUS, "request"];
const CARDS_AT_A_TIME = 20;
const LONGEST_LINK = 60_000;

let served, examples, view, entry, running;
let sentences = [];
/** The matches in each sentence, while a search is shown. */
let matches = null;

// The address, and the tab's memory

function addressOf({ open, shown, ...fields }) {
  const all = Object.entries({ ...fields, open: open.join(" "), shown });
  return `#${new URLSearchParams(all.filter(([name, value]) => value || name === "text"))}`;
}

const fitsInLink = () => addressOf(view).length <= LONGEST_LINK;

/** A view that is too long for an address stays in the history, so that Back and reload work. */
function record(isNew) {
  const [long, address] = fitsInLink() ? [null, addressOf(view)] : [view, "#"];
  if (isNew && (long || address !== location.hash)) {
    history.pushState({ entry: (entry = Math.random()), long }, "", address);
  } else {
    history.replaceState({ entry, long }, "", address);
  }
}

function viewInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const fields = Object.fromEntries(FIELDS.map(name => [name, given.get(name) ?? ""]));
  const named = served.languages.find(({ name }) => name === fields.model);
  if (named) Object.assign(fields, { language: named.language, model: named.model });
  if (!given.has("text")) {
    const fitting = ({ language }) => [language, ""].includes(fields.language) && knows(fields.model, language);
    fields.text = examples.find(fitting)?.text ?? "";
  }
  const open = (given.get("open") ?? "").split(" ").map(Number).filter(Boolean);
  return { ...fields, open, shown: Number(given.get("shown")) || 0 };
}

/** Session storage lasts as long as the tab. The page works on if it is full or forbidden. */
function store(key, value) {
  try {
    if (value !== undefined) sessionStorage.setItem(key, JSON.stringify(value));
    return value ?? JSON.parse(sessionStorage.getItem(key));
  } catch {
    return value;
  }
}

/** Keeps what the address lacks: the scroll position, and edits that were not parsed yet. */
function leave(fields = typed()) {
  const edits = Object.entries(fields).filter(([name, value]) => value !== view[name]);
  store(entry, { edits: Object.fromEntries(edits), scroll: scrollY });
}

function arrive() {
  entry = history.state?.entry ?? Math.random();
  history.replaceState({ ...history.state, entry }, "");
  const { edits, scroll } = store(entry) ?? {};
  view = history.state.long ?? viewInAddress();
  fill({ ...view, ...edits });
  run(scroll ?? 0);
}

/** `left` is what the form shall hold if the user comes back. */
function go(fields, left) {
  leave(left);
  view = { ...fields, open: [], shown: 0 };
  record(true);
  store(entry, {});
  fill(view);
  run(scrollY);
}

// The form

const typed = () => Object.fromEntries(FIELDS.map(name => [name, byId(name).value]));

const knows = (model, language) =>
  !language || served.languages.some(s => s.language === language && [s.model, ""].includes(model));

function fill(fields) {
  for (const menu of MENUS.map(byId)) {
    // A link may use any name that the server understands, such as a treebank's.
    const value = fields[menu.id];
    if (![...menu.options].some(option => option.value === value)) menu.add(new Option(value));
  }
  for (const name of FIELDS) byId(name).value = fields[name];
  showForm();
}

function showForm() {
  const { text, language } = typed();
  byId("form").classList.toggle("as-conllu", isConllu(text));
  byId("parse").textContent = isConllu(text) ? "Show" : "Parse";
  byId("text").lang = language;
  for (const option of byId("model").options) option.disabled = option.value && !knows(option.value, language);
  for (const example of examples) example.button.setAttribute("aria-pressed", example.text === text);
}

/** The user's text is put aside first, and a button brings it back. */
function tryExample({ language, text }) {
  const fields = typed();
  if (fields.text.trim() && !examples.some(example => example.text === fields.text)) {
    offerBack(store("aside", fields));
  }
  const model = knows(fields.model, language) ? fields.model : "";
  go({ text, language: "", model, profile: "", request: fields.request });
}

function offerBack(fields) {
  Object.assign(byId("back"), { hidden: !fields, onclick: () => go(fields) });
}

// The results

function showError(id, message) {
  Object.assign(byId(id), { textContent: message, hidden: !message });
}

function totals() {
  const words = sentences.reduce((sum, sentence) => sum + sentence.words, 0);
  return `${counted(sentences.length, "sentence")}, ${counted(words, "word")}`;
}

const isIncomplete = () => sentences.at(-1)?.progress < 1;
const distinct = values => [...new Set(values.filter(Boolean))];

function showCards() {
  const list = byId("sentences");
  const numbers = sentences.map((_, at) => at + 1).filter(number => !matches || matches[number - 1].length);
  for (const number of numbers.slice(list.children.length, Math.max(view.shown, CARDS_AT_A_TIME))) {
    const onToggle = isOpen => {
      view.open = isOpen ? [...view.open, number] : view.open.filter(other => other !== number);
      record();
    };
    const options = { matches: matches?.[number - 1] ?? [], isOpen: view.open.includes(number), onToggle };
    list.append(sentenceCard(sentences[number - 1], number, options));
  }
  const rest = numbers.length - list.children.length;
  Object.assign(byId("more"), { hidden: !rest, textContent: `Show more (${counted(rest, "sentence")} left)` });
}

function showCredits() {
  const credit = (key, verb) =>
    distinct(sentences.map(sentence => sentence[key])).map(name => {
      const { licence, is_non_commercial } = served[`${key}s`][name];
      const line = element("span", {}, `${verb} with the ${key} ${name} (${licence}). `);
      if (is_non_commercial) line.append(element("b", {}, "It is not for commercial use. "));
      return line;
    });
  const lines = [...credit("model", "Parsed"), ...credit("profile", "Enhanced")];
  if (lines.length) lines.push("Treebanks by the contributors to Universal Dependencies.");
  byId("credits").replaceChildren(...lines);
}

function showState(status, isRunning = false) {
  const hadFocus = document.activeElement === byId("stop");
  const isCut = !isRunning && isIncomplete();
  byId("status").textContent = status;
  byId("status").classList.toggle("incomplete", isCut);
  byId("used").textContent = distinct(sentences.map(provenance)).join("; ");
  byId("running").hidden = !isRunning;
  byId("results").hidden = !sentences.length;
  byId("search").inert = isRunning;
  byId("sentences").setAttribute("aria-busy", isRunning);
  byId("cut").hidden = !isCut;
  byId("actions").hidden = isRunning || !sentences.length;
  byId("copy-all").textContent = isCut ? "Copy this part" : "Copy all CoNLL-U";
  byId("save-all").textContent = isCut ? "Download this part" : "Download all";
  if (sentences.length) byId("progress").value = sentences.at(-1).progress;
  else byId("progress").removeAttribute("value");
  if (hadFocus && !isRunning) byId("parse").focus();
  showCredits();
}

function showEnd(ifCut) {
  const share = Math.floor(100 * sentences.at(-1)?.progress);
  if (isIncomplete()) showState(`${ifCut} ${totals()}, which is ${share}% of the text`);
  else showState(sentences.length ? totals() : "");
}

/** Ends the parse or search that is running, and gives the signal for the next. */
function restart() {
  running?.abort();
  hideTip();
  return (running = new AbortController()).signal;
}

/** Later sentences may show whom a pronoun stands for, or who speaks in a quotation. */
function revise({ revised_frames }) {
  for (const [number, frames] of Object.entries(revised_frames)) {
    const card = byId("sentences").children[number - 1];
    sentences[number - 1].frames = frames;
    if (card) showFrames(card, sentences[number - 1]);
  }
}

async function run(scroll) {
  const signal = restart();
  // Without this, the empty page would be too short to stay where it was.
  document.body.style.minHeight = `${scroll + innerHeight}px`;
  scrollTo(0, scroll);
  sentences = [];
  showMatches(null);
  showError("error", "");
  if (!view.text.trim()) return showState("Type or paste some text, or try an example.");
  const working = isConllu(view.text) ? "Reading…" : "Parsing…";
  showState(working, true);
  try {
    for await (const more of analyse(view, signal)) {
      if (signal.aborted) return;
      sentences = sentences.concat(more);
      more.forEach(revise);
      showCards();
      showState(`${working} ${totals()} so far`, true);
    }
  } catch (error) {
    if (!signal.aborted) showError("error", error.message);
  }
  if (signal.aborted) return;
  showEnd("Incomplete: only");
  if (view.request.trim()) await find();
}

function summaryOf({ matches: count, sentences: holders, found, hints }) {
  const all = `${counted(count, "match", "matches")} in ${holders} of ${counted(sentences.length, "sentence")}`;
  const limit = found.length < count ? `; the first ${found.length.toLocaleString("en")} are shown` : "";
  return [all + limit, ...hints.map(hint => `Hint: ${hint}`)].join("\n");
}

function showMatches(result, error = "") {
  matches = result && sentences.map(() => []);
  for (const { sentence, nodes } of result?.found ?? []) matches[sentence].push(nodes);
  byId("found").textContent = result ? summaryOf(result) : "";
  byId("clear").hidden = !result;
  showError("request-error", error);
  byId("sentences").replaceChildren();
  showCards();
}

async function find() {
  const signal = restart();
  if (!view.request.trim()) return showMatches(null);
  byId("found").textContent = "Searching…";
  try {
    const result = await search(view.request, sentences, signal);
    if (!signal.aborted) showMatches(result);
  } catch (error) {
    if (!signal.aborted) showMatches(null, error.message);
  }
}

// Starting

function listen() {
  const submitOn = (id, isWanted) =>
    byId(id).addEventListener("keydown", event => {
      if (event.key !== "Enter" || event.isComposing || !isWanted(event)) return;
      event.preventDefault();
      event.target.form.requestSubmit();
    });
  submitOn("form", event => event.ctrlKey || event.metaKey);
  submitOn("request", event => !event.shiftKey);
  byId("form").oninput = showForm;
  byId("language").onchange = () => {
    if (byId("model").selectedOptions[0].disabled) byId("model").value = "";
  };
  byId("form").onsubmit = () => go(typed(), view);
  byId("search").onsubmit = () => {
    Object.assign(view, { request: byId("request").value, shown: 0 });
    record();
    find();
  };
  byId("clear").onclick = () => {
    byId("request").value = "";
    byId("request").focus();
    byId("search").requestSubmit();
  };
  byId("stop").onclick = () => {
    running.abort();
    showEnd("Stopped after");
  };
  byId("more").onclick = () => {
    const count = byId("sentences").children.length;
    view.shown = count + CARDS_AT_A_TIME;
    record();
    showCards();
    byId("sentences").children[count].querySelector(".drawing").focus();
  };
  const conllu = () => sentences.map(sentence => sentence.conllu).join("");
  byId("copy-all").onclick = () => copy(conllu(), "CoNLL-U");
  byId("save-all").onclick = () => download(conllu(), `udgraph${isIncomplete() ? "-incomplete" : ""}.conllu`);
  byId("copy-link").onclick = () => {
    if (!fitsInLink()) return notify("This text is too long for a link. Download it instead.");
    record();
    copy(location.href, "Link");
  };
  history.scrollRestoration = "manual";
  addEventListener("pagehide", () => leave());
  document.addEventListener("visibilitychange", () => leave()); // A phone may drop a hidden tab.
  addEventListener("popstate", () => {
    leave();
    arrive();
  });
}

async function start() {
  [served, examples] = await Promise.all([getJson("languages"), getJson("examples.json")]);
  const languages = served.languages.filter(({ is_preferred }) => is_preferred);
  languages.sort((a, b) => a.language_name.localeCompare(b.language_name));
  byId("language").append(...languages.map(s => new Option(s.language_name, s.language)));
  byId("model").append(...Object.keys(served.models).map(name => new Option(name)));
  byId("profile").append(...Object.keys(served.profiles).map(name => new Option(name)));
  examples = examples.filter(({ language }) => knows("", language));
  for (const example of examples) {
    example.button = element("button", { onclick: () => tryExample(example) }, example.name);
    byId("back").before(example.button);
  }
  byId("examples").hidden = !examples.length;
  offerBack(store("aside"));
  listen();
  const early = byId("text").value; // A quick user may type before the server has answered.
  arrive();
  if (early) fill({ ...typed(), text: early });
}

addEventListener("submit", event => event.preventDefault());
start().catch(error => showError("error", error.message));
