const PAGE = 20;
const byId = (id) => document.getElementById(id);
const systems = JSON.parse(byId("data").textContent);
const unpacked = new Map();
let chosen = null;
let shown = PAGE;
let latest = 0;

function unpack(packed) {
  if (!unpacked.has(packed)) {
    const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    unpacked.set(packed, new Response(stream).json());
  }
  return unpacked.get(packed);
}

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text, dir: "auto" });
}

async function exhibit(system, number, [name, text, chains]) {
  const chunk = system.chunks[Math.floor(number / system.chunkSize)];
  const [picture, notes] = chunk ? (await unpack(chunk))[number % system.chunkSize] : ["", []];
  const drawing = element("div", "drawing note", "Not drawn, to keep this file small. Use udgraph show.");
  if (picture) drawing.innerHTML = picture; // Its words were escaped when it was drawn.
  const article = document.createElement("article");
  article.append(element("p", "note", chains ? `${name} · ${chains}` : name), element("p", "", text), drawing);
  if (notes.length) article.append(element("p", "note", notes.join("; ")));
  return article;
}

async function update() {
  const turn = ++latest;
  const system = systems[byId("system").value];
  const { texts, keys } = await unpack(system.index);
  const query = byId("search").value.trim().toLowerCase();
  const listed = chosen ? keys[chosen.key] ?? [] : [...texts.keys()];
  const found = listed.filter((n) => `${texts[n][0]} ${texts[n][1]}`.toLowerCase().includes(query));
  const articles = await Promise.all(found.slice(0, shown).map((n) => exhibit(system, n, texts[n])));
  if (turn !== latest) return;
  byId("heading").textContent = `${chosen?.title ?? "All sentences"} (${found.length})`;
  byId("sentences").replaceChildren(...articles);
  byId("more").hidden = found.length <= shown;
  document.querySelectorAll(".system").forEach((panel, index) => {
    panel.hidden = systems[index] !== system;
  });
  for (const target of document.querySelectorAll("[data-key]")) {
    target.classList.toggle("chosen", target.dataset.key === chosen?.key);
  }
}

function choose(choice) {
  chosen = choice;
  shown = PAGE;
  document.querySelector("main").scrollTop = 0;
  update();
}

for (const target of document.querySelectorAll("[data-key]")) {
  target.onclick = () => choose(target.dataset);
  target.onkeydown = (event) => event.key === "Enter" && choose(target.dataset);
}
byId("all").onclick = () => choose(null);
byId("search").oninput = byId("system").onchange = () => choose(chosen);
byId("more").onclick = () => {
  shown += PAGE;
  update();
};
update();
