// All that a page shows follows from the URL's fragment. Controls only change the URL.
const byId = (id) => document.getElementById(id);
const every = (selector, within = document) => [...within.querySelectorAll(selector)];
const state = () => new URLSearchParams(location.hash.slice(1));
const views = [];

function link(changes) {
  const entries = Object.entries({ ...Object.fromEntries(state()), ...changes });
  return "#" + `${new URLSearchParams(entries.filter(([, value]) => value))}`.replaceAll("%2F", "/");
}

const render = () => Promise.all(views.map((view) => view()));

function visit(fragment, replace = false) {
  if (fragment !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", fragment);
  return render();
}

const go = (changes, replace) => visit(link(changes), replace);

// A click with a modifier key is left to the browser, which opens a tab.
function onPlainClick(target, action) {
  target.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    action();
  });
}

addEventListener("popstate", render);
addEventListener("pageshow", (event) => event.persisted && render());
