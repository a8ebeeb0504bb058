// One sentence of the list. Users' text goes in only as text.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), className && { className });
  made.append(...children);
  return made;
}

const isolated = (text) => element("bdi", "", text);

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

function noteList(notes, marked) {
  const items = notes.map(([number, form, name, gold, system]) =>
    element("li", marked.includes(number) ? "marked" : "", isolated(form), ` ${name} `, isolated(gold), " → ", isolated(system)),
  );
  return element("ul", "note", ...items);
}

// What else is wrong at a marked word stays in view, since it tells what the system did instead.
function markShapes(drawing, cases, marked) {
  const words = new Set(marked.map((number) => cases[number][0]));
  for (const shape of every("path, .label, [data-marks]", drawing)) {
    const numbers = shape.dataset.marks?.split(" ").map(Number) ?? [];
    if (numbers.some((number) => marked.includes(number))) shape.classList.add("marked");
    else if (!numbers.some((number) => words.has(cases[number][0]))) shape.classList.add("aside");
  }
}

async function exhibit(system, { sentence, marked }, [name, tokens], query) {
  const chunk = await unpack(system.chunks[Math.floor(sentence / data.chunkSize)]);
  const [picture, notes] = chunk[sentence % data.chunkSize];
  const { cases, keySets } = await unpack(system.index);
  const keys = cases[sentence].flatMap(([, set]) => keySets[set]);
  const hasError = keys.includes("any");
  const chains = keys.filter((key) => key.startsWith("confusion/")).map((key) => key.split("/").slice(1).join(" → "));
  const remarks = [chains.length && `compchain ${chains.join(", ").replaceAll("none", "∅")}`, hasError ? "" : "no error"].filter(Boolean);
  const header = element("header", "note", element("span", "", isolated(name), ...remarks.map((remark) => ` · ${remark}`)));
  const article = element("article", "", header, textLine(tokens, query));
  if (picture) {
    const drawing = element("div", "drawing");
    drawing.innerHTML = picture; // Its words were escaped when it was drawn.
    if (drawing.firstChild.hasAttribute("data-rtl")) article.lastChild.dir = "rtl";
    if (marked.length) markShapes(drawing, cases[sentence], marked);
    article.append(drawing);
  } else if (hasError) {
    article.append(element("p", "note", `Not drawn: it has over ${data.mostWords} words.`));
  }
  if (notes.length) article.append(noteList(notes, marked));
  return article;
}

function glow(shape) {
  const made = document.createElementNS(shape.namespaceURI, shape.tagName === "path" ? "path" : "rect");
  const box = shape.getBBox();
  const attributes = shape.tagName === "path"
    ? { d: shape.getAttribute("d") }
    : { x: box.x - 3, y: box.y - 1, width: box.width + 6, height: box.height + 2, rx: 4 };
  for (const [name, value] of Object.entries({ ...attributes, class: "glow" })) made.setAttribute(name, value);
  return made;
}

// One scroll position that shows whole arcs, or at least their labels; or else one for each label.
function scrollStops(drawing, shapes) {
  const frame = drawing.getBoundingClientRect();
  const offset = (left, right) => (left + right - frame.left - frame.right) / 2;
  const boxesOf = (some) => some.map((shape) => shape.getBoundingClientRect());
  const labels = boxesOf(shapes.filter((shape) => shape.tagName === "text"));
  for (const boxes of [boxesOf(shapes), labels]) {
    const [left, right] = [Math.min(...boxes.map((box) => box.left)), Math.max(...boxes.map((box) => box.right))];
    if (right - left < frame.width) return [offset(left, right)];
  }
  // In either direction of writing, the sentence starts where the offset is 0.
  return labels.map((box) => offset(box.left, box.right)).sort((a, b) => Math.abs(a) - Math.abs(b));
}

// Once the articles are laid out. All is measured before anything changes, so layout runs once.
function pointOut(articles) {
  const measured = articles.flatMap((article) => {
    const drawing = article.querySelector(".drawing");
    const shapes = drawing ? every(".marked", drawing) : [];
    if (!shapes.length) return [];
    return [{ article, drawing, shapes, stops: scrollStops(drawing, shapes), glows: shapes.map(glow) }];
  });
  for (const { article, drawing, shapes, stops, glows } of measured) {
    shapes.forEach((shape, n) => (shape.tagName === "path" ? drawing.firstChild.prepend(glows[n]) : shape.before(glows[n])));
    if (stops.length > 1) {
      let stop = 0;
      const next = element("button", "", "Next mark");
      next.onclick = () => (drawing.scrollLeft = stops[++stop % stops.length]);
      article.firstChild.append(next);
    }
  }
  for (const { drawing, stops } of measured) drawing.scrollLeft = stops[0];
}
