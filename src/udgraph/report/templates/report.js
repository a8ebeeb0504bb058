// The URL has `system`, `show` (a key), `right` (a rival system), `q` (a search), `n` and `tests`.
const PAGE = 20;
const { systems } = data;
const UNFILTERED = { show: "", right: "", q: "", n: "" };
const GENERAL_TITLES = new Map([["", "All sentences"], ["any", "Sentences with errors"], ["metric/LAS", "Scores: errors in LAS"]]);
let listed = { view: null, count: 0 };
let latest = 0;

function currentView() {
  const url = state();
  const named = (parameter) => systems.find((system) => system.name === url.get(parameter));
  const system = named("system") ?? systems[0];
  const rival = named("right") === system ? undefined : named("right");
  const show = url.get("show") ?? "";
  const key = rival && ["", "any"].includes(show) ? "metric/LAS" : show;
  return { system, rival, key, typed: url.get("q") ?? "", count: Math.max(parseInt(url.get("n")) || 0, PAGE) };
}

function knownTitle(key) {
  const source = every("a[data-key]").find((target) => target.dataset.key === key);
  return source?.dataset.title ?? GENERAL_TITLES.get(key);
}

const titleOf = (key) => knownTitle(key) ?? key;

// A link may come from another report, or from an earlier run with other names.
function showBrokenLink({ system, key }) {
  const unknown = ["system", "right"].map((name) => state().get(name)).filter((name) => name && !systems.some((s) => s.name === name));
  const faults = unknown.map((name) => `This report has no system called “${name}”.`);
  if (unknown.length) faults.push(`It has ${systems.map(({ label }) => label).join(", ")}, and shows ${system.label}.`);
  if (!knownTitle(key)) faults.push(`No table of this report has the row “${key}”.`);
  byId("broken-link").textContent = faults.join(" ");
  byId("broken-link").hidden = !faults.length;
}

function showControls() {
  const { system, rival, key, typed } = currentView();
  const index = systems.indexOf(system);
  showBrokenLink({ system, key });
  byId("system").value = index;
  byId("rival").value = rival ? systems.indexOf(rival) : "";
  every("#rival option").forEach((option, n) => (option.disabled = n - 1 === index));
  if (byId("search").value !== typed) byId("search").value = typed;
  if (byId("tests")) byId("tests").open = state().has("tests");
  every(".system").forEach((panel, n) => (panel.hidden = n !== index));
  for (const target of every("a[data-key]")) {
    target.href = link({ show: target.dataset.key, n: "" });
    target.ariaCurrent = target.dataset.key === key ? "true" : null;
  }
  for (const target of every("a[data-right]")) {
    const [right, wrong] = [systems[target.dataset.right], systems[target.dataset.wrong]];
    target.href = link({ system: wrong.name, right: right.name, show: "metric/LAS", n: "" });
    target.ariaCurrent = right === rival && wrong === system && key === "metric/LAS" ? "true" : null;
  }
}

function filterButton(changes, ...label) {
  const button = element("button", "", ...label);
  button.title = "Remove this filter";
  button.onclick = () => go({ ...changes, n: "" }).then(() => byId("heading").focus());
  return button;
}

function showHeading({ system, rival, key }, query, found, unfiltered) {
  const unit = key.startsWith("confusion/") ? data.chainUnit : "sentence";
  const size = `${found < unfiltered ? `${found} of ` : ""}${unfiltered} ${unit}${unfiltered === 1 ? "" : "s"}`;
  byId("heading").textContent = `${titleOf(key)} (${found})`;
  byId("below").textContent = system.label;
  const filters = [
    key && filterButton({ show: "", right: "" }, titleOf(key)),
    rival && filterButton({ right: "" }, isolated(rival.label), " is right, ", isolated(system.label), " wrong"),
    query && filterButton({ q: "" }, "Search: ", isolated(query)),
  ].filter(Boolean);
  byId("filters").replaceChildren(...filters, ...(filters.length ? [element("span", "note", size)] : []));
}

// An empty list of enhanced errors must not pass for a perfect score.
function whyEmpty({ system, rival, key }) {
  const lacking = [system, rival].find((one) => one && lacksScore(one, key));
  return lacking ? `${lacking.label} has no enhanced scores, so there is nothing to list.` : "No sentence is in this list.";
}

async function showList() {
  const turn = ++latest;
  const view = currentView();
  const { system, rival, key } = view;
  const query = view.typed.trim();
  const identity = JSON.stringify([system.name, rival?.name, key, query]);
  const [texts, whole, items] = await Promise.all([unpack(data.texts), listing(system, key), listing(system, key, rival)]);
  const found = searched(items, texts, query);
  const kept = identity === listed.view && view.count >= listed.count ? listed.count : 0;
  const articles = await Promise.all(
    found.slice(kept, view.count).map((item) => exhibit(system, item, texts[item.sentence], query, key)),
  );
  if (turn !== latest) return;
  listed = { view: identity, count: view.count };
  showHeading(view, query, found.length, whole.length);
  if (!kept) byId("sentences").replaceChildren(found.length ? "" : element("p", "note", whyEmpty(view)));
  byId("sentences").append(...articles);
  byId("more").hidden = found.length <= view.count;
  byId("more").textContent = `Show more (${found.length - view.count} left)`;
  pointOut(articles);
}

function revealList() {
  byId("list").scrollIntoView();
  byId("heading").focus({ preventScroll: true });
  byId("sentences").querySelector("article:first-of-type text.marked")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

for (const target of every("a[data-key], a[data-right]")) {
  onPlainClick(target.closest(".listed tr, td:not(.listed td)"), () => visit(target.hash).then(revealList));
}
for (const target of every("a[data-jump]")) {
  const section = byId(target.hash.slice(1));
  onPlainClick(target, () => {
    if (section.id === "list") return revealList();
    section.scrollIntoView();
    section.focus({ preventScroll: true });
  });
}
byId("all").onclick = () => go(UNFILTERED);
byId("errors").onclick = () => go({ ...UNFILTERED, show: "any" });
byId("system").onchange = ({ target }) => {
  const [chosen, { system, rival }] = [systems[target.value], currentView()];
  go({ system: chosen.name, right: (rival === chosen ? system : rival)?.name, n: "" });
};
byId("rival").onchange = ({ target }) => go({ right: systems[target.value]?.name, n: "" });
// One search is one step of the history, however many keys it takes. It ends when the field is
// left or typed over, on Enter, and with any other step.
let typedAt = null;
byId("search").oninput = ({ target: { value } }) => {
  const before = state().get("q") ?? "";
  const goesOn = typedAt === location.hash && before && value && (value.startsWith(before) || before.startsWith(value));
  go({ q: value, n: "" }, goesOn);
  typedAt = location.hash;
};
byId("search").onchange = byId("search").onblur = () => (typedAt = null);
addEventListener("popstate", () => (typedAt = null));
byId("more").onclick = () => go({ n: currentView().count + PAGE }, true);
byId("tests")?.addEventListener("toggle", ({ target }) => {
  if (target.open !== state().has("tests")) go({ tests: target.open && "open" });
});

views.push(showControls, showList);
render().then(async () => {
  if (["show", "right", "q"].some((name) => state().has(name)) || !byId("broken-link").hidden) revealList();
  for (const target of every("a[data-right]")) {
    target.textContent = (await listing(systems[target.dataset.wrong], "metric/LAS", systems[target.dataset.right])).length;
  }
});
