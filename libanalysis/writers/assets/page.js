// Fills the table of functions, sorts it, and ties it to the flame graph's search.
(() => {
  "use strict";
  const PAGE = 100;
  // A row is the whole name, then one [text, number to sort by] for each column.
  const rows = JSON.parse(document.getElementById("rows").textContent);
  const headers = Array.from(document.querySelectorAll("th"));
  const body = document.querySelector("tbody");
  const more = document.getElementById("more");
  let found = null, shown = PAGE;

  function searchFor(name) {
    const input = document.getElementById("search");
    if (!input) return;
    input.value = "^" + name.replace(/[\\^$.|?*+()[\]{}]/g, "\\$&") + "$";
    input.dispatchEvent(new Event("input"));
    input.scrollIntoView({block: "nearest"});
  }

  function fill() {
    const listed = found ? rows.filter(([name]) => found.has(name)) : rows;
    body.replaceChildren();
    for (const [name, ...cells] of listed.slice(0, shown)) {
      const row = body.insertRow();
      row.title = name;
      row.onclick = () => searchFor(name);
      cells.forEach(([text], column) => {
        const cell = row.insertCell();
        cell.textContent = text;
        cell.className = headers[column].className || (text.match(/worse$|better$/) ?? [""])[0];
      });
    }
    more.hidden = listed.length <= shown;
    more.textContent = `Show more (${listed.length - shown} left)`;
  }

  headers.forEach((header, column) => header.onclick = () => {
    const isText = header.className === "text", order = header.getAttribute("aria-sort");
    const ascending = order ? order === "descending" : isText;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const key = (row) => row[column + 1][isText ? 0 : 1];
    rows.sort((a, b) => (ascending ? 1 : -1) * ((key(a) > key(b)) - (key(a) < key(b))));
    fill();
  });
  more.onclick = () => {
    shown *= 4;
    fill();
  };
  document.getElementById("flame").addEventListener("found", (event) => {
    found = event.detail;
    fill();
  });
  fill();
})();
