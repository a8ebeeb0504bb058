// `sort-NAME=3` sorts a table by its third column, and `-3` in descending order.
const collator = new Intl.Collator(undefined, { numeric: true });

function sortedRows(rows, column, sign, isText) {
  const text = (row) => row.cells[column].textContent;
  const number = (row) => parseFloat(text(row).replace("<", ""));
  // A dash is no score, so it goes last in either order.
  const byNumber = (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || 0;
  return [...rows].sort(isText ? (a, b) => sign * collator.compare(text(a), text(b)) : byNumber);
}

for (const table of every("table[data-name]")) {
  const key = `sort-${table.dataset.name}`;
  const headings = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows];
  const isText = (heading) => heading.classList.contains("name");
  let applied = 0;
  headings.forEach((heading, column) => {
    const first = (isText(heading) ? 1 : -1) * (column + 1);
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.onclick = () => go({ [key]: applied === first ? -first : applied === -first ? 0 : first });
  });
  views.push(() => {
    const order = Number(state().get(key)) || 0;
    if (order === applied) return;
    applied = order;
    const column = Math.abs(order) - 1;
    const heading = headings[column];
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading?.setAttribute("aria-sort", order > 0 ? "ascending" : "descending");
    table.tBodies[0].append(...(heading ? sortedRows(rows, column, Math.sign(order), isText(heading)) : rows));
  });
}
