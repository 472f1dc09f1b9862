// The table of the largest difference between each two entries of a scene.

// At most three characters. The cell's title has the number in full.
function cellText(value) {
  if (value === null) return "?";
  if (value === 0) return "=";
  if (value >= 999.5) return value < 99500 ? `${Math.round(value / 1000)}k` : `e${Math.floor(Math.log10(value))}`;
  if (value >= 0.95) return String(Math.round(value));
  return value >= 0.01 ? value.toFixed(2).slice(1) : `e${Math.round(Math.log10(value))}`.slice(0, 3);
}

// A row's entry is A and a column's is B. Returns a function that marks the chosen cell.
function showMatrix(scene, choose) {
  const { entries, matrix } = scene;
  const largest = Math.max(...matrix.flat());
  const cellFor = (row, column) => {
    const value = matrix[entries[row].picture][entries[column].picture];
    const words = value === null ? "cannot be compared" : value === 0 ? "agree" : `differ by up to ${brief(value)}`;
    const title = `${entries[row].label} and ${entries[column].label} ${words}`;
    const cell = element("td", { role: "gridcell", title, "aria-label": title }, cellText(value));
    if (value > 0) {
      const level = heatLevel(value, largest);
      cell.style.background = `rgb(${heatColours[level]})`;
      cell.style.color = level > 150 ? "#000" : "#fff";
    }
    cell.addEventListener("click", () => {
      choose(row, column);
      // Where the pictures lie above the matrix, they may be out of sight.
      if (byId("heat").getBoundingClientRect().bottom < 0) byId("viewer").scrollIntoView();
    });
    cell.addEventListener("keydown", (event) => {
      if (!(event.key in arrows)) return;
      event.preventDefault();
      const [right, down] = arrows[event.key];
      const [toRow, toColumn] = [row + down, column + right].map((at) => clamp(at, 0, entries.length - 1));
      choose(toRow, toColumn);
      cells[toRow][toColumn].focus();
    });
    return cell;
  };
  const cells = entries.map((_, row) => entries.map((_, column) => cellFor(row, column)));
  const tops = entries.map(({ label, picture }) => element("th", { scope: "col", title: label }, picture + 1));
  const lefts = entries.map(({ label, picture }) =>
    element("th", { scope: "row", title: label }, element("div", {}, element("span", {}, label), element("i", {}, picture + 1))));

  byId("subject").textContent = scene.subject;
  byId("matrix").style.setProperty("--cell", `${clamp(Math.floor(450 / entries.length), 15, 30)}px`);
  byId("matrix").replaceChildren(
    element("tr", {}, element("th"), ...tops),
    ...cells.map((row, at) => element("tr", {}, lefts[at], ...row)),
  );
  showLegend(byId("matrix-legend"), largest, "= marks results that agree; ? marks other shapes or NaN");

  return (chosenRow, chosenColumn) => {
    cells.forEach((row, y) => {
      lefts[y].classList.toggle("chosen", y === chosenRow || y === chosenColumn);
      tops[y].classList.toggle("chosen", y === chosenColumn);
      row.forEach((cell, x) => {
        const chosen = y === chosenRow && x === chosenColumn;
        cell.setAttribute("aria-selected", chosen);
        cell.tabIndex = chosen ? 0 : -1;
      });
    });
  };
}

