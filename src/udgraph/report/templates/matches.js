// The URL has `row` and `part` (of its bar), both counted from 1, and `n`, how many are shown.
const PAGE = 20;
const { rows, columns } = JSON.parse(byId("data").textContent);
let listed = { view: null, count: 0 };
let latest = 0;

function currentView() {
  const number = (name) => parseInt(state().get(name)) || 0;
  const row = rows[number("row") - 1] ? number("row") : 1;
  const part = number("part") - 1 in columns ? number("part") : 0;
  return { row, part, count: Math.max(number("n"), PAGE) };
}

// Users' text goes in only as text.
function example([name, tokens, picture], column) {
  const words = tokens.flatMap(([text, names, space]) => [
    names ? element("mark", "", element("small", "", isolated(names)), text) : text,
    space,
  ]);
  const header = element("header", "note", element("span", "", isolated(name), ...(column ? [" · ", isolated(column)] : [])));
  const line = Object.assign(element("p", "", ...words), { dir: "auto" });
  if (!picture) return element("article", "", header, line, element("p", "note", "Not drawn: it is too long, or not a tree."));
  const drawing = element("div", "drawing");
  drawing.innerHTML = picture; // Its words were escaped when it was drawn.
  for (const shape of every("[data-marks]", drawing)) shape.classList.add("marked");
  return element("article", "", header, line, drawing);
}

function showSelection() {
  const { row, part } = currentView();
  for (const target of every("a[data-row]")) {
    const isCurrent = Number(target.dataset.row) === row && Number(target.dataset.part ?? 0) === part;
    target.href = link({ row: target.dataset.row, part: target.dataset.part, n: "" });
    target.ariaCurrent = isCurrent ? "true" : null;
  }
}

async function showList() {
  const turn = ++latest;
  const { row, part, count } = currentView();
  if (!rows.length) return (byId("heading").textContent = "No matches");
  const { title, sizes, examples } = rows[row - 1];
  const isShown = (_, column) => !part || column === part - 1;
  const byColumn = (await unpack(examples)).map((items, column) => items.map((item) => [item, columns[column]]));
  if (turn !== latest) return;
  const items = byColumn.filter(isShown).flat();
  const total = sizes.filter(isShown).reduce((sum, size) => sum + size, 0);
  const view = `${row}/${part}`;
  const kept = view === listed.view && count >= listed.count ? listed.count : 0;
  listed = { view, count };
  byId("heading").replaceChildren(isolated(title), ...(part ? [", ", isolated(columns[part - 1])] : []), ` (${total})`);
  byId("extent").textContent = items.length < total ? `This page holds ${items.length} of them.` : "";
  const articles = items.slice(kept, count).map((item) => example(...item));
  if (!kept) byId("sentences").replaceChildren();
  byId("sentences").append(...articles);
  byId("more").hidden = items.length <= count;
  byId("more").textContent = `Show more (${items.length - count} left)`;
  pointOut(articles);
}

function revealList() {
  byId("list").scrollIntoView();
  byId("list").scrollTop = 0;
  byId("heading").focus({ preventScroll: true });
}

for (const row of every(".listed tbody tr")) {
  let target;
  row.addEventListener("click", (event) => (target = event.target.closest("a") ?? row.querySelector("a")));
  onPlainClick(row, () => visit(target.hash).then(revealList));
}
byId("more").onclick = () => go({ n: currentView().count + PAGE }, true);

views.push(showSelection, showList);
render();
