// A click on a header cell of a `.lens-shaded` table sorts by that column. Another click reverses the order.
if (!window.hasLensSortListener) {
  window.hasLensSortListener = true;
  document.addEventListener("click", (event) => {
    const header = event.target.closest?.(".lens-shaded thead th");
    if (!header) return;
    const isNumeric = header.cellIndex > 0;
    const [defaultOrder, reverseOrder] = isNumeric ? ["descending", "ascending"] : ["ascending", "descending"];
    const order = header.ariaSort === defaultOrder ? reverseOrder : defaultOrder;
    for (const cell of header.parentElement.cells) cell.ariaSort = cell === header ? order : null;
    const getText = (row) => row.cells[header.cellIndex].textContent;
    const compare = isNumeric ? (a, b) => a - b : new Intl.Collator(undefined, { numeric: true }).compare;
    const [body] = header.closest("table").tBodies;
    const sign = order === "ascending" ? 1 : -1;
    body.append(...[...body.rows].sort((a, b) => sign * compare(getText(a), getText(b))));
  });
}
