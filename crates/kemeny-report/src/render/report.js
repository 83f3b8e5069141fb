for (const picker of document.querySelectorAll("select")) {
  picker.onchange = () => {
    picker.closest("figure").querySelectorAll("div").forEach((view, rank) => (view.hidden = rank !== picker.selectedIndex));
  };
}

for (const heading of document.querySelectorAll("th")) {
  heading.onkeydown = (event) => event.key === "Enter" && heading.click();
  heading.onclick = () => {
    const body = heading.closest("table").tBodies[0];
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    const number = (cell) => Number(cell.dataset.value?.replace("inf", "Infinity"));
    const order = (a, b) => number(a) - number(b) || a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
    body.append(...[...body.rows].sort((a, b) => sign * order(a.cells[heading.cellIndex], b.cells[heading.cellIndex])));
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
  };
}
