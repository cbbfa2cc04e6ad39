// Redraws the flame graph from the embedded tree, to fit the window, to zoom and to search.
(() => {
  "use strict";
  const MARGIN = 10, ROW = 18, CHARACTER = 6.63, WIDEST_MERGED = 32, MOST_BOXES = 10000;
  const NEUTRAL = "#d6d9dd", INK = "#1c1e21";
  const SVG = "http://www.w3.org/2000/svg", HTML = "http://www.w3.org/1999/xhtml";
  const svg = document.getElementById("flame");
  const boxes = document.getElementById("boxes");
  const top = Number(boxes.dataset.top);
  const tree = JSON.parse(document.getElementById("tree").textContent);

  const count = tree.nodes.length / 4;
  const parentOf = (node) => node - tree.nodes[4 * node];
  const functionOf = (node) => tree.nodes[4 * node + 1];
  const costsOf = (node) => tree.costs[tree.nodes[4 * node + 2]];
  const widthOf = (node) => costsOf(node)[0];
  const removedOf = (node) => costsOf(node)[1];
  const percent = (part, whole) => (100 * part / whole).toFixed(2) + "%";
  if (widthOf(0) === 0) return;

  // The root is nobody's child, so 0 ends a list.
  const firstChild = new Uint32Array(count), nextSibling = new Uint32Array(count);
  for (let node = count - 1; node > 0; --node) {
    nextSibling[node] = firstChild[parentOf(node)];
    firstChild[parentOf(node)] = node;
  }
  function childrenOf(node) {
    const children = [];
    for (let child = firstChild[node]; child; child = nextSibling[child]) children.push(child);
    return children.sort((a, b) => widthOf(b) - widthOf(a));
  }

  // Text only ever goes in as text, never as markup.
  function add(parent, namespace, tag, attributes, text) {
    const element = parent.appendChild(document.createElementNS(namespace, tag));
    for (const name in attributes) element.setAttribute(name, attributes[name]);
    if (text) element.textContent = text;
    return element;
  }

  // The nodes that fill the width: one, or some narrow siblings.
  let zoomed = [0];
  // For each function, whether the search found it; null with no search.
  let found = null;

  function drawBox(x, width, depth, {fill, mark, label, tooltip, faded, target}) {
    const group = add(boxes, SVG, "g", {class: mark + (faded ? " faded" : "")});
    add(group, SVG, "title", {}, tooltip);
    const shape = {x, y: depth * ROW, width: width > 3 ? width - 1 : Math.max(width, 0.3), height: ROW - 1};
    add(group, SVG, "rect", {...shape, fill});
    if (mark === "guessed" || mark === "removed") add(group, SVG, "rect", {...shape, fill: "url(#hatch)"});
    if (mark === "repaired" || mark === "new") add(group, SVG, "rect", {...shape, y: shape.y + ROW - 3, height: 2, fill: INK});
    const room = Math.floor((width - 6) / CHARACTER);
    if (label && room >= 3) {
      const letters = Array.from(label);
      const text = letters.length > room ? letters.slice(0, room - 1).join("") + "…" : label;
      add(group, SVG, "text", {x: x + 3, y: shape.y + 12}, text);
    }
    group.onclick = () => zoom(target);
  }

  function drawNode(node, x, width, depth) {
    const [name, label] = tree.functions[functionOf(node)];
    const [, , mark, description] = costsOf(node);
    drawBox(x, width, depth, {fill: tree.fills[tree.nodes[4 * node + 3]], mark, label: label || name,
                              tooltip: name + "\n" + description, faded: found && !found[functionOf(node)], target: [node]});
  }

  const sum = (nodes, measure) => nodes.reduce((total, node) => total + measure(node), 0);

  function drawNarrow(nodes, x, scale, depth) {
    const removed = Math.abs(sum(nodes, removedOf));
    const kept = (sum(nodes, widthOf) - removed) * scale;
    const look = {fill: NEUTRAL, faded: found, target: nodes};
    if (kept > 0.1) drawBox(x, kept, depth, {...look, mark: "", tooltip: nodes.length + " narrow"});
    if (removed === 0) return;
    const tooltip = "Narrow paths that were removed: " + percent(removed, tree.before) + " of the earlier total";
    drawBox(x + kept, removed * scale, depth, {...look, mark: "removed", tooltip});
  }

  // A pixel, or more where thin and very deep paths would give too many boxes.
  function narrowestBox(scale) {
    for (let pixels = 1; ; pixels *= 2) {
      let drawn = 0;
      for (const pending = [...zoomed]; pending.length > 0 && drawn <= MOST_BOXES;) {
        const node = pending.pop();
        if (widthOf(node) * scale < pixels) continue;
        ++drawn;
        for (let child = firstChild[node]; child; child = nextSibling[child]) pending.push(child);
      }
      if (drawn <= MOST_BOXES || pixels >= WIDEST_MERGED) return pixels;
    }
  }

  function draw() {
    const full = svg.getBoundingClientRect().width - 2 * MARGIN;
    const scale = full / sum(zoomed, widthOf);
    const narrowest = narrowestBox(scale);
    boxes.replaceChildren();
    const ancestors = [];
    for (let node = zoomed[0]; node !== 0;) ancestors.push(node = parentOf(node));
    ancestors.reverse().forEach((node, depth) => drawNode(node, MARGIN, full, depth));
    let levels = 0;
    for (const pending = [[zoomed, MARGIN, ancestors.length]]; pending.length > 0;) {
      let [siblings, x, depth] = pending.pop();
      levels = Math.max(levels, depth + 1);
      for (const [at, node] of siblings.entries()) {
        const width = widthOf(node) * scale;
        if (width < narrowest) {
          // Half at a time, so that a click always zooms further in.
          const rest = siblings.slice(at), half = siblings === zoomed && at === 0 ? rest.length >> 1 : 0;
          if (half) drawNarrow(rest.slice(0, half), x, scale, depth);
          drawNarrow(rest.slice(half), x + sum(rest.slice(0, half), widthOf) * scale, scale, depth);
          break;
        }
        drawNode(node, x, width, depth);
        if (firstChild[node]) pending.push([childrenOf(node), x, depth + 1]);
        x += width;
      }
    }
    svg.setAttribute("height", top + levels * ROW + MARGIN);
  }

  function zoom(nodes) {
    zoomed = nodes;
    reset.disabled = nodes[0] === 0;
    draw();
  }

  // Literally if some name contains the text, since names are full of brackets; otherwise as a regular expression.
  function findFunctions(text) {
    const literal = tree.functions.map(([name], index) => index > 0 && name.toLowerCase().includes(text.toLowerCase()));
    if (literal.includes(true)) return literal;
    try {
      const expression = new RegExp(text, "i");
      return tree.functions.map(([name], index) => index > 0 && expression.test(name));
    } catch {
      return literal;
    }
  }

  function search() {
    found = input.value ? findFunctions(input.value) : null;
    let matched = 0;
    const covered = new Uint8Array(count);
    for (let node = 1; found && node < count; ++node) {
      covered[node] = covered[parentOf(node)] || found[functionOf(node)];
      if (covered[node] && !covered[parentOf(node)]) matched += widthOf(node);
    }
    result.textContent = found ? `Matched: ${percent(matched, widthOf(0))} of the ${tree.whole}` : "";
    draw();
    const names = found && new Set(tree.functions.filter((_, index) => found[index]).map(([name]) => name));
    svg.dispatchEvent(new CustomEvent("found", {detail: names}));
  }

  const holder = add(svg, SVG, "foreignObject", {x: MARGIN, y: top - 30, width: "95%", height: 28});
  const controls = add(holder, HTML, "div", {id: "controls"});
  const input = add(controls, HTML, "input", {id: "search", type: "search", placeholder: "Search (/)", "aria-label": "Search"});
  const reset = add(controls, HTML, "button", {id: "reset"}, "Reset zoom");
  const result = add(controls, HTML, "span", {id: "matched"});
  input.oninput = search;
  reset.onclick = () => zoom([0]);
  window.addEventListener("resize", draw);
  window.addEventListener("keydown", (event) => {
    if (event.key === "Escape") zoom([0]);
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.focus();
  });
  svg.removeAttribute("viewBox");
  svg.setAttribute("width", "100%");
  zoom([0]);
})();
