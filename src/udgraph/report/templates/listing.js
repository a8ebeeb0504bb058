// The list of sentences: which ones a key, a rival system and a search select, and how one is shown.
// A mark is an error or a chain's verdict, at a word or, as word 0, at the whole sentence.
const data = JSON.parse(byId("data").textContent);

// A rival is right at a word if it has no error there in the score that the key is a part of.
function wholeOf(key) {
  const table = key.split("/")[0];
  const wholes = { enhancement: "metric/ELAS", argument_depth: "argument_depth/all", chain: "chain/all", confusion: "chain/all" };
  return table === "metric" ? key : wholes[table] ?? "metric/LAS";
}

const lacksScore = (system, key) => !system.isEnhanced && /^metric\/EU?LAS$/.test(wholeOf(key));

function isRightAt({ marks, keySets }, sentence, word, whole) {
  if (!marks[sentence]) return false;
  const isJudged = ([, set]) => keySets[set][0]?.startsWith("confusion/");
  if (whole === "chain/all" && !marks[sentence].some(isJudged)) return false;
  return !marks[sentence].some(([at, set]) => (at === word || !at || !word) && keySets[set].includes(whole));
}

// Each item is a sentence with the numbers of its marks to point out.
async function listing(system, key, rival) {
  const { marks, keySets } = await unpack(system.index);
  if (!key) return marks.flatMap((some, sentence) => (some ? [{ sentence, marked: [] }] : []));
  if (rival && lacksScore(rival, key)) return [];
  const other = rival && (await unpack(rival.index));
  const whole = wholeOf(key);
  const isWanted = keySets.map((keys) => keys.includes(key) && (!other || keys.includes(whole)));
  return marks.flatMap((some, sentence) => {
    const marked = [...(some ?? []).keys()].filter(
      (n) => isWanted[some[n][1]] && (!other || isRightAt(other, sentence, some[n][0], whole)),
    );
    // The confusion matrix counts verdicts, of which a sentence has several with --every-clause.
    if (key.startsWith("confusion/")) return marked.map((n) => ({ sentence, marked: [n] }));
    return marked.length ? [{ sentence, marked }] : [];
  });
}

// Whole tokens in a row. In a text, a tab parts two tokens that touch.
function wordPattern(query) {
  const literal = (text) => [...text].map((c) => c.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")).join("\\t?");
  const words = query.normalize().split(/\s+/).map((word) => {
    const [, opening, stem, ending] = word.match(/^(\*?)(.*?)(\*?)$/s);
    return stem ? (opening && "[^ \\t]*") + literal(stem) + (ending && "[^ \\t]*") : literal(word);
  });
  return new RegExp(`(^|[ \\t])(${words.join("[ \\t]")})(?=$|[ \\t])`, "giu");
}

function searched(items, texts, query) {
  if (!query) return items;
  const pattern = wordPattern(query);
  return items.filter(({ sentence }) => {
    const [name, ...spellings] = texts[sentence];
    return name.toLowerCase() === query.toLowerCase() || spellings.some((text) => text.normalize().search(pattern) >= 0);
  });
}

function textLine(tokens, query) {
  const line = Object.assign(element("p"), { dir: "auto" });
  const text = tokens.normalize();
  const spelled = (start, end) => text.slice(start, end).replaceAll("\t", "");
  let done = 0;
  for (const match of query ? text.matchAll(wordPattern(query)) : []) {
    const start = match.index + match[1].length;
    line.append(spelled(done, start), element("mark", "", spelled(start, (done = start + match[2].length))));
  }
  line.append(spelled(done));
  return line;
}

// A note that lists keys is pointed out only under those, as a wrong lemma is not under UPOS.
function noteList(notes, marked, key) {
  const items = notes.map(([number, form, name, gold, system, ...keys]) => {
    const isMarked = marked.includes(number) && (!keys.length || key === "any" || keys.includes(key));
    return element("li", isMarked ? "marked" : "", isolated(form), ` ${name} `, isolated(gold), " → ", isolated(system));
  });
  return element("ul", "note", ...items);
}

// What else is wrong at a marked word stays in view, since it tells what the system did instead.
function markShapes(drawing, marks, marked) {
  const words = new Set(marked.map((number) => marks[number][0]));
  for (const shape of every("path, .label, [data-marks]", drawing)) {
    const numbers = shape.dataset.marks?.split(" ").map(Number) ?? [];
    if (numbers.some((number) => marked.includes(number))) shape.classList.add("marked");
    else shape.classList.add(numbers.some((number) => words.has(marks[number][0])) ? "related" : "aside");
  }
}

async function exhibit(system, { sentence, marked }, [name, tokens], query, key) {
  const chunk = await unpack(system.chunks[Math.floor(sentence / data.chunkSize)]);
  const [picture, notes, remarks] = chunk[sentence % data.chunkSize];
  const { marks, keySets } = await unpack(system.index);
  const keys = marks[sentence].flatMap(([, set]) => keySets[set]);
  const hasError = keys.includes("any");
  const chains = keys.filter((key) => key.startsWith("confusion/")).map((key) => key.split("/").slice(1).join(" → "));
  const summary = [chains.length && `compchain ${chains.join(", ").replaceAll("none", "∅")}`, hasError ? "" : "no error"].filter(Boolean);
  const header = element("header", "note", element("span", "", isolated(name), ...summary.map((part) => ` · ${part}`)));
  const article = element("article", "", header, textLine(tokens, query));
  if (picture) {
    const drawing = element("div", "drawing");
    drawing.innerHTML = picture; // Its words were escaped when it was drawn.
    if (drawing.firstChild.hasAttribute("data-rtl")) article.lastChild.dir = "rtl";
    if (marked.some((number) => marks[sentence][number][0])) markShapes(drawing, marks[sentence], marked);
    article.append(drawing);
  }
  for (const [number, remark] of remarks) {
    const isVoid = number !== null && !keySets[marks[sentence][number][1]].length;
    if (!isVoid) article.append(element("p", "note", remark));
  }
  if (notes.length) article.append(noteList(notes, marked, key));
  return article;
}
