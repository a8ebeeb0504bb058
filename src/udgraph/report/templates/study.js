const showSection = () => byId(state().get("at"))?.scrollIntoView();

for (const entry of every("nav a")) {
  const section = byId(entry.hash.slice(1));
  section.tabIndex = -1;
  onPlainClick(entry, () => {
    go({ at: section.id });
    showSection();
    section.focus({ preventScroll: true });
  });
}
render().then(showSection);
