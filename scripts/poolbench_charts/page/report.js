"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

for (const box of all("#pools input")) {
  const marks = all(`[data-pool="${box.value}"]`);
  box.addEventListener("change", () => {
    for (const mark of marks) mark.classList.toggle("hidden", !box.checked);
  });
}

document.getElementById("workload").addEventListener("change", ({target}) => {
  for (const row of all("#cells tbody tr")) {
    row.hidden = target.value !== "" && row.dataset.workload !== target.value;
  }
});

// A value's tooltip holds whichever form is not on show.
document.getElementById("exact").addEventListener("change", ({target}) => {
  document.getElementById("cells").classList.toggle("exact", target.checked);
  for (const cell of all("#cells td[data-value][title]")) {
    [cell.textContent, cell.title] = [cell.title, cell.textContent];
  }
});

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const byText = (a, b) => sign * a.textContent.localeCompare(b.textContent, "en", {numeric: true});
  // Cells without a value go last in both directions.
  const byValue = ({dataset: {value: a}}, {dataset: {value: b}}) =>
    (a === "") - (b === "") || sign * (a - b);
  const order = heading.classList.contains("number") ? byValue : byText;
  const body = heading.closest("table").tBodies[0];
  const column = heading.cellIndex;
  body.append(...[...body.rows].sort((a, b) => order(a.cells[column], b.cells[column])));
}

for (const heading of all("thead th")) heading.addEventListener("click", () => sortBy(heading));
