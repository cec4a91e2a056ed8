// Sorts a table by the column whose header is pressed, and reverses it on a second press.
const byName = new Intl.Collator("en", { numeric: true }).compare;

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const order = header.getAttribute("aria-sort");
  const descending = order ? order === "ascending" : header.classList.contains("number");
  for (const other of header.parentNode.children) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const rows = [...body.rows].map((row) => {
    const cell = row.cells[header.cellIndex];
    return { row, text: cell.textContent, value: Number(cell.dataset.value) };
  });
  rows.sort((a, b) => {
    // What is not known stays last, whichever way the rest go.
    const unknown = (a.text === "-") - (b.text === "-");
    const difference = a.value - b.value;
    const rising = Number.isNaN(difference) ? byName(a.text, b.text) : difference;
    return unknown || (descending ? -rising : rising);
  });
  body.append(...rows.map(({ row }) => row));
}

for (const header of document.querySelectorAll("th:has(button)")) {
  header.addEventListener("click", () => sortBy(header));
}
