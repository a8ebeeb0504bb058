const showSection = () => byId(state().get("at"))?.scrollIntoView();

for (const entry of every("nav a")) {
  const section = byId(entry.hash.slice(1));
  if (!section.querySelector(".point")) section.tabIndex = -1;
  onPlainClick(entry, () => {
    go({ at: section.id });
    showSection();
    section.focus({ preventScroll: true });
  });
}

// Crowded points have no room for their names, so a pointer or the arrow keys ask for each.
for (const figure of every("figure").filter((one) => one.querySelector(".point"))) {
  const points = every(".point", figure);
  const readout = Object.assign(document.createElement("p"), { className: "note readout" });
  readout.setAttribute("aria-live", "polite");
  readout.textContent = "Each point is a treebank. Point at one, or use the arrow keys, for its name.";
  figure.append(readout);
  figure.tabIndex = 0;
  let current = -1;
  const choose = (index) => {
    current = index;
    points.forEach((point, n) => point.classList.toggle("chosen", n === index));
    readout.textContent = points[index].querySelector("title").textContent;
  };
  points.forEach((point, index) => point.addEventListener("pointerenter", () => choose(index)));
  figure.onkeydown = (event) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    choose(Math.min(Math.max(current + step, 0), points.length - 1));
  };
}
render().then(showSection);
