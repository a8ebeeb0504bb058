// The review. The URL holds the filters and the finding in view, and the browser's storage holds
// the steps that the reviewer has taken. Users' text goes in only as text.
const data = JSON.parse(byId("data").textContent);
const findings = new Map(data.findings.map((finding) => [finding.record.id, finding]));
const [filters, editor] = [byId("filters"), byId("editor")];
const STATUSES = { accept: "accepted", dismiss: "dismissed" };
const SIGNS = { open: "", accepted: "✓", dismissed: "✗" };
const STORAGE = `udgraph review ${data.treebank}`;

const say = (text) => (byId("message").textContent = text);
const isolated = (text) => Object.assign(document.createElement("bdi"), { textContent: text });
const span = (text) => Object.assign(document.createElement("span"), { textContent: text });

// Decisions

// A step is a finding's record with its decision, which is null if it was reopened.
let review = { steps: [], saved: null };
let decisions = new Map();
let [listed, current] = [[], null];

function load() {
  try {
    review = JSON.parse(localStorage.getItem(STORAGE)) ?? review;
  } catch {
    say("This browser keeps nothing for this page. Save your decisions before you leave it.");
  }
  // The page was made again from a newer file, which has the last word on what was saved.
  const file = JSON.stringify(data.decisions);
  if (data.decisions && review.file !== file) {
    const saved = new Set(review.saved?.split("\n"));
    const latest = new Map(review.steps.map((step) => [step.id, step]));
    const steps = [...latest.values()].filter((step) => step.decision && !saved.has(JSON.stringify(step)));
    review = { steps, saved: null, file };
  }
}

function store() {
  try {
    localStorage.setItem(STORAGE, JSON.stringify(review));
  } catch {
    say("This browser could not keep your decisions. Save them before you leave the page.");
  }
}

function gather(steps) {
  const latest = new Map([...(data.decisions ?? []), ...steps].map((step) => [step.id, step]));
  return new Map([...latest].filter(([, step]) => step.decision));
}

// In the order of the treebank, so that a committed file changes little.
function fileOf(records) {
  const inOrder = (a, b) => a.path.localeCompare(b.path, "en") || a.line - b.line;
  return [...records.values()].sort(inOrder).map((record) => JSON.stringify(record) + "\n").join("");
}

// An acceptance holds only for the sentence as it was.
function decisionOn({ record }) {
  const made = decisions.get(record.id);
  return made?.checksum === record.checksum ? made : undefined;
}

const statusOf = (finding) => STATUSES[decisionOn(finding)?.decision] ?? "open";

function decide(decision, edits) {
  const { record } = current;
  const at = listed.indexOf(current);
  const after = [...listed.slice(at + 1), ...listed.slice(0, Math.max(at, 0))];
  const next = decision && after.find((finding) => statusOf(finding) === "open");
  review.steps.push({ decision, ...record, ...(edits && { edits }) });
  const ending = decision && !next ? " No finding in this list is left open." : "";
  say(`${record.column} of “${record.form}” is ${STATUSES[decision] ?? "open again"}.${ending}`);
  store();
  show(next || current);
}

function undo() {
  const { id, column, form } = review.steps.pop();
  say(`The last step on ${column} of “${form}” is undone.`);
  store();
  show(findings.get(id) ?? current);
}

function save() {
  review.saved = fileOf(decisions);
  const href = URL.createObjectURL(new Blob([review.saved], { type: "application/jsonl" }));
  Object.assign(document.createElement("a"), { href, download: "decisions.jsonl" }).click();
  say("decisions.jsonl is among your downloads. It holds every decision so far.");
  store();
  render();
}

// Editing

const proposed = (finding) => decisionOn(finding)?.edits ?? finding.record.changes;

function openEditor() {
  const { record, cells, words } = current;
  const isTyped = record.column === "DEPS" || decisionOn(current)?.edits;
  const options = words.map(([form], index) => new Option(`${index + 1} \u2068${form}\u2069`, index + 1));
  editor.HEAD.replaceChildren(new Option("0 root", 0), ...options);
  for (const [column, found] of Object.entries(cells)) {
    const change = proposed(current).find((c) => c.word === record.word && c.column === column);
    editor[column].value = column === "DEPS" && !(isTyped && change) ? "" : change?.suggested ?? found;
    editor[column].disabled = typeof record.word === "string" && ["HEAD", "DEPREL"].includes(column);
  }
  editor.hidden = false;
  every(".drawing").forEach(pointOut);
  editor[record.column].focus();
  editor[record.column].select?.();
}

function closeEditor() {
  const hadFocus = editor.contains(document.activeElement);
  editor.hidden = true;
  if (hadFocus) byId("finding").focus({ preventScroll: true });
}

// A new head may need other words to move with it. They do so only if that head is kept.
function typedEdits() {
  const { record, cells } = current;
  const typed = Object.entries(cells)
    .filter(([column]) => !editor[column].disabled)
    .map(([column, found]) => ({ word: record.word, column, found, suggested: editor[column].value.trim().normalize() }))
    .filter(({ found, suggested }) => suggested && suggested !== found);
  const keepsHead = record.column === "HEAD" && editor.HEAD.value === record.suggested;
  const others = record.changes.filter((c) => keepsHead && c.word !== record.word && c.column !== "DEPS");
  return [...typed, ...others];
}

function faultOf(edits) {
  if (!edits.length) return "Nothing is changed. If the word is right, dismiss the finding.";
  const heads = [0, ...current.words.map(([, head]) => head)];
  for (const { word, column, suggested } of edits) {
    const pattern = data.values[column];
    if (pattern && !new RegExp(`^(${pattern})$`).test(suggested)) return `“${suggested}” is no value of ${column}.`;
    if (column === "HEAD") heads[word] = Number(suggested);
  }
  if (editor.HEAD.disabled) return "";
  let above = current.record.word;
  for (let step = 0; step < heads.length; step++) above = heads[above];
  if (above) return "That head lies below the word, so the two would form a cycle.";
  if (heads.slice(1).filter((head) => !head).length > 1) return "The sentence would have two roots.";
  if ((editor.HEAD.value === "0") !== (editor.DEPREL.value.trim() === "root")) return "Only the word whose head is 0 is the root.";
  const [edges, basic] = [editor.DEPS.value.trim().split("|"), `${editor.HEAD.value}:${editor.DEPREL.value.trim().split(":")[0]}`];
  const fits = (edge) => !edge || edge.startsWith(basic) || edge.endsWith(":ref") || /^\d+\./.test(edge);
  if (!edges.some(fits)) return `DEPS lacks the tree's edge ${basic}. Add it, or leave DEPS empty to let it follow.`;
  return "";
}

editor.onsubmit = (event) => {
  event.preventDefault();
  const edits = typedEdits();
  const fault = faultOf(edits);
  if (fault) say(fault);
  else decide("accept", edits);
};
byId("cancel").onclick = closeEditor;

// The list

const FACETS = {
  kind: ({ record }) => [record.kind],
  relation: ({ relations }) => relations,
  file: ({ record }) => [record.path],
  status: (finding) => [statusOf(finding)],
};

function passes(finding, wanted) {
  const word = (wanted.get("word") ?? "").trim().normalize().toLowerCase();
  const isWord = (text) => (word.endsWith("*") ? text.startsWith(word.slice(0, -1)) : text === word);
  const spellings = [finding.record.form, finding.cells.LEMMA].map((text) => text.normalize().toLowerCase());
  const facets = Object.entries(FACETS).filter(([name]) => wanted.get(name));
  return (!word || spellings.some(isWord)) && facets.every(([name, of]) => of(finding).includes(wanted.get(name)));
}

function summary({ record: { column, found, suggested }, words }) {
  const form = (id) => `\u2068${words[id - 1]?.[0] ?? "root"}\u2069\u200e`;
  if (column === "HEAD") return `head: ${form(found)} → ${form(suggested)}`;
  const without = (some, others) => some.split("|").filter((item) => !others.split("|").includes(item));
  const [gone, come] = [without(found, suggested).join("|"), without(suggested, found).join("|")];
  return gone && come ? `${gone}\u200e → ${come}` : come ? `+ ${come}` : gone ? `− ${gone}` : "no graph";
}

for (const finding of data.findings) {
  finding.link = document.createElement("a");
  finding.link.append(span(""), span(""), span(summary(finding)));
  finding.link.children[1].append(isolated(finding.record.form));
  onPlainClick(finding.link, () => go({ finding: finding.record.id }));
  byId("list").appendChild(document.createElement("li")).append(finding.link);
}
for (const [name, of] of Object.entries(FACETS)) {
  const values = name === "status" ? Object.keys(SIGNS) : [...new Set(data.findings.flatMap(of))].sort();
  filters[name].append(...values.map((value) => new Option(value.split("/").slice(-2).join("/"), value)));
}
filters.oninput = () => {
  say("");
  go({ ...Object.fromEntries(new FormData(filters)), finding: "" }, true);
};
filters.onsubmit = (event) => {
  event.preventDefault();
  byId("finding").focus({ preventScroll: true });
};

function showList(wanted) {
  for (const [name] of new FormData(filters)) filters[name].value = wanted.get(name) ?? "";
  const shown = new Set(listed);
  for (const finding of data.findings) {
    const [{ link, record }, status] = [finding, statusOf(finding)];
    link.parentNode.hidden = !shown.has(finding);
    link.removeAttribute("aria-current");
    link.tabIndex = -1;
    if (link.className === status) continue;
    Object.assign(link, { href: `#finding=${record.id}`, className: status, title: status });
    link.firstChild.textContent = SIGNS[status];
  }
  if (current) {
    const hasFocus = byId("list").contains(document.activeElement);
    current.link.setAttribute("aria-current", "true");
    current.link.tabIndex = 0;
    current.link.scrollIntoView({ block: "nearest", container: "nearest" });
    if (hasFocus) current.link.focus();
  }
  const count = (status) => data.findings.filter((finding) => statusOf(finding) === status).length;
  const counts = Object.keys(SIGNS).map((status) => `${count(status)} ${status}`).join(", ");
  byId("progress").textContent = counts + (listed.length < findings.size ? `; ${listed.length} listed` : "");
}

// The finding in view

const show = (finding) => go({ finding: finding?.record.id }, true);
const neighbour = (step) => listed[listed.indexOf(current) + step];

// It shows the whole correction if that fits, and else the word. Scrolling by a distance works
// alike in both directions of writing.
function pointOut(drawing) {
  const frame = drawing.getBoundingClientRect();
  const word = drawing.querySelector('text[data-marks="word"]').getBoundingClientRect();
  const boxes = every(".spurious, .missed", drawing).map((shape) => shape.getBoundingClientRect());
  const offset = (start, end, room) => {
    const [low, high] = [Math.min(...boxes.map((box) => box[start])), Math.max(...boxes.map((box) => box[end]))];
    const reach = Math.max(room - (word[end] - word[start]) - 60, 0) / 2;
    const centre = (word[start] + word[end]) / 2;
    const target = Math.min(Math.max((low + high) / 2, centre - reach), centre + reach);
    return target - (frame[start] + room / 2);
  };
  drawing.scrollBy(offset("left", "right", drawing.clientWidth), offset("top", "bottom", drawing.clientHeight));
}

function showFinding() {
  const frame = byId("finding");
  const hadFocus = frame.contains(document.activeElement);
  if (!current) {
    frame.textContent = findings.size ? "No finding passes these filters." : "There are no findings.";
    return;
  }
  frame.replaceChildren(byId(`view-${current.record.id}`).content.cloneNode(true));
  const [status, badge] = [statusOf(current), frame.querySelector(".status")];
  const edits = decisionOn(current)?.edits?.map((e) => `${e.column} of ${e.word} = ${e.suggested}`);
  badge.classList.add(status);
  if (status !== "open") badge.textContent = `${SIGNS[status]} ${status}${edits ? ` as ${edits.join(", ")}` : ""}`;
  every(".drawing", frame).forEach(pointOut);
  if (hadFocus) frame.focus({ preventScroll: true });
}

views.push(() => {
  const wanted = state();
  decisions = gather(review.steps);
  listed = data.findings.filter((finding) => passes(finding, wanted));
  current = findings.get(wanted.get("finding")) ?? listed.find((finding) => statusOf(finding) === "open") ?? listed[0];
  if (wanted.get("finding") && !findings.has(wanted.get("finding"))) {
    say("The finding of this link is not on this page. It may have been dismissed or corrected.");
  } else if (current) {
    history.replaceState(null, "", link({ finding: current.record.id }));
  }
  closeEditor();
  showList(wanted);
  for (const [name, { isPossible }] of Object.entries(ACTIONS)) byId(name).disabled = !isPossible();
  byId("save").classList.toggle("unsaved", fileOf(decisions) !== (review.saved ?? fileOf(gather([]))));
  showFinding();
});

// Buttons and keys

const ACTIONS = {
  accept: { keys: ["a"], isPossible: () => current?.record.changes.length, run: () => decide("accept") },
  dismiss: { keys: ["d"], isPossible: () => current, run: () => decide("dismiss") },
  edit: { keys: ["e"], isPossible: () => current, run: openEditor },
  reopen: { keys: ["r"], isPossible: () => current && decisionOn(current), run: () => decide(null) },
  undo: { keys: ["u"], isPossible: () => review.steps.length, run: undo },
  previous: { keys: ["k", "arrowup"], isPossible: () => neighbour(-1), run: () => show(neighbour(-1)) },
  next: { keys: ["j", "arrowdown"], isPossible: () => neighbour(1), run: () => show(neighbour(1)) },
  save: { keys: ["s"], isPossible: () => decisions.size || review.saved || data.decisions, run: save },
};
for (const [name, { run }] of Object.entries(ACTIONS)) byId(name).onclick = run;

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") {
    closeEditor();
    byId("finding").focus({ preventScroll: true });
  }
  const isScrolling = event.key.startsWith("Arrow") && event.target.matches(".drawing");
  if (event.target.matches("input, select") || !editor.hidden || isScrolling) return;
  // A keyboard of another script has the keys in the same places.
  const key = (/^[\x00-\x7f]+$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
  const name = Object.keys(ACTIONS).find((name) => ACTIONS[name].keys.includes(key));
  if (!name && key !== "/") return;
  event.preventDefault();
  if (!name) filters.word.focus();
  else if (!event.repeat || ["next", "previous"].includes(name)) byId(name).click();
});

// Another tab may have decided something.
addEventListener("storage", (event) => {
  if (event.key !== STORAGE) return;
  load();
  render();
});
addEventListener("resize", () => every(".drawing").forEach(pointOut));
load();
render();
