// Figures of categories: a search that rings them, and maps on which a click shows a voxel's responses.
semcortex.widget("categories", (root, data) => {
  const { element, unpack } = semcortex;
  const { names } = data;
  const control = (name) => root.querySelector(`[name="${name}"]`);
  const all = (selector, within = root) => [...within.querySelectorAll(selector)];
  const colourOf = (value) => (value < 0 ? "#2166ac" : "#ca2026");
  const set = (shape, attributes) => Object.entries(attributes).forEach(([name, value]) => shape.setAttribute(name, value));
  const shape = (tag, attributes, ...children) => {
    const made = document.createElementNS(root.querySelector("svg").namespaceURI, tag);
    set(made, attributes);
    made.append(...children);
    return made;
  };

  function brief(value) {
    const size = Math.abs(value);
    if (size === 0 || !Number.isFinite(size)) return semcortex.fixed(value, 0);
    if (size < 1e-4 || size >= 1e6) return value.toExponential(2).replace(/^-/, "−");
    return semcortex.fixed(value, Math.max(0, 2 - Math.floor(Math.log10(size))));
  }

  function ring(x, y, radius, className) {
    const circle = (stroke, width) => shape("circle", { cx: x, cy: y, r: radius, fill: "none", stroke, "stroke-width": width });
    return shape("g", { class: className, "pointer-events": "none" }, circle("#fff", 4), circle("#000", 1.6));
  }

  const graphs = all(".graph").map((group) => {
    const nodes = [];
    for (const marker of all("[data-node]", group)) {
      const number = (name) => Number(marker.getAttribute(name));
      const [x, y] = marker.tagName === "rect" ? [number("x") + number("width") / 2, number("y") + number("width") / 2] : [number("cx"), number("cy")];
      nodes[marker.dataset.node] = { marker, x, y };
      marker.append(shape("title", {}, names[marker.dataset.node]));
    }
    return { group, nodes, radius: Number(group.dataset.radius) };
  });

  const table = data.columns && unpack(data.values, Float32Array);
  let responses = null;

  function valuesOf(category) {
    if (!table) return responses ? brief(responses[category]) : "";
    return data.columns.map((label, i) => `${label} = ${brief(table[category * data.columns.length + i])}`).join(", ");
  }

  /** Whole names and words if there are any, and otherwise parts of names. */
  function matchesOf(query) {
    const plain = (text) => text.normalize().trim().toLowerCase().replaceAll("_", " ");
    const sought = plain(query);
    const where = (test) => [...names.keys()].filter((category) => sought && test(plain(names[category])));
    const whole = where((name) => name === sought || name.replace(/\.[nvasr]\.\d+$/, "") === sought);
    return whole.length ? whole : where((name) => name.includes(sought));
  }

  function showMatches() {
    const query = control("search").value;
    const matches = matchesOf(query);
    const listed = matches.slice(0, 3).map((category) => `${names[category]}: ${valuesOf(category)}`);
    if (matches.length > 3) listed.push(`and ${matches.length - 3} more`);
    root.querySelector(".found").textContent = listed.join("; ") || (query.trim() && "No category has that name.");
    all(".match").forEach((match) => match.remove());
    for (const { group, nodes, radius } of graphs) {
      group.querySelector(".names")?.setAttribute("opacity", matches.length ? 0.2 : 1);
      const drawn = matches.filter((category) => nodes[category]);
      for (const category of drawn.slice(0, 200)) group.append(ring(nodes[category].x, nodes[category].y, radius + 3, "match"));
      if (!drawn.length) continue;
      const { x, y } = nodes[drawn[0]];
      const side = x > Number(group.parentNode.querySelector("rect").getAttribute("width")) / 2 ? -1 : 1;
      const place = { x: x + side * (radius + 7), y: y + 5, "text-anchor": side < 0 ? "end" : "start" };
      const look = { "font-size": 14, "font-weight": "bold", stroke: "#fff", "stroke-width": 4, "paint-order": "stroke" };
      group.append(shape("text", { class: "match", ...place, ...look }, names[drawn[0]]));
    }
  }

  function paintGraph({ group, nodes, radius }, title, largest) {
    nodes.forEach(({ marker, x, y }, category) => {
      const r = Math.max(0.7, radius * Math.sqrt(Math.abs(responses[category]) / largest) || 0);
      const side = r * Math.sqrt(Math.PI);
      set(marker, marker.tagName === "rect" ? { x: x - side / 2, y: y - side / 2, width: side, height: side } : { r });
      set(marker, { fill: colourOf(responses[category]) });
    });
    const svg = group.closest("svg");
    svg.querySelector(".title text").textContent = title;
    for (const key of all("[data-fraction]", svg)) key.firstChild.textContent = brief(key.dataset.fraction * largest);
  }

  function listExtremes(largest) {
    const listOf = (sign) => {
      const order = [...names.keys()].filter((category) => sign * responses[category] > 0);
      order.sort((one, other) => sign * (responses[other] - responses[one]));
      const items = order.slice(0, 8).map((category) => {
        const share = (100 * Math.abs(responses[category])) / largest;
        const style = `background: linear-gradient(90deg, ${colourOf(sign)}30 ${share}%, #f6f6f6 ${share}%)`;
        return element("li", { style }, element("span", {}, names[category]), element("span", {}, brief(responses[category])));
      });
      return element("ol", { className: sign > 0 ? "highest" : "lowest" }, ...items);
    };
    root.querySelector(".extremes").replaceChildren(listOf(1), listOf(-1));
  }

  function showResponses(rows, row, title) {
    const largest = rows.largest[row];
    responses = Array.from(rows.levels.subarray(row * names.length, (row + 1) * names.length), (level) => (level * largest) / 127);
    root.querySelector(".place").textContent = title;
    for (const graph of graphs) paintGraph(graph, title, largest);
    listExtremes(largest);
    showMatches();
    all(".cursor").forEach((cursor) => cursor.remove());
  }

  function showNothing(reason) {
    showResponses({ largest: [0], levels: new Int8Array(names.length) }, 0, reason);
    responses = null;
    showMatches();
  }

  const unpackRows = (rows) => ({ largest: unpack(rows.largest, Float32Array), levels: unpack(rows.levels, Int8Array) });
  const subjectIndex = () => control("subject")?.selectedIndex ?? 0;
  const unpacked = [];

  function currentSubject() {
    const stored = data.subjects[subjectIndex()];
    return (unpacked[subjectIndex()] ??= {
      ...stored,
      ...unpackRows(stored),
      voxels: unpack(stored.voxels, Int32Array),
      scores: stored.scores.map(([label, values]) => [label, unpack(values, Float32Array)]),
      runs: unpack(stored.chart?.runs ?? "", Int32Array),
    });
  }

  /** The stretch of pixels that costs least, where `cost` takes its first and last columns, row and voxel. */
  function bestRun({ runs, chart }, cost) {
    let best = { cost: Infinity };
    for (let i = 0; i < runs.length; i += 3) {
      const [first, row] = [runs[i] % chart.columns, Math.floor(runs[i] / chart.columns)];
      const own = cost(first, first + runs[i + 1] - 1, row, runs[i + 2]);
      if (own < best.cost) best = { cost: own, column: first + runs[i + 1] / 2, row: row + 0.5, place: runs[i + 2] };
    }
    return best;
  }

  function showVoxel(place, at) {
    const subject = currentSubject();
    const scores = subject.scores.map(([label, values]) => `${label} = ${brief(values[place])}`);
    showResponses(subject, place, [subject.name, `voxel ${subject.voxels[place]}`, ...scores].filter(Boolean).join(", "));
    control("voxel").value = subject.voxels[place];
    control("region").selectedIndex = 0;
    at ??= bestRun(subject, (first, last, row, own) => (own === place ? first - last : Infinity));
    if (at.cost === Infinity) return;
    for (const image of all(`.view[data-subject="${subjectIndex()}"] .chart`)) {
      const zoom = image.getAttribute("width") / subject.chart.columns;
      image.parentNode.append(ring(at.column * zoom, at.row * zoom, 7, "cursor"));
    }
  }

  function showClicked({ target, clientX, clientY }) {
    const subject = currentSubject();
    const box = target.getBoundingClientRect();
    const x = Math.floor(((clientX - box.left) / box.width) * subject.chart.columns);
    const y = Math.floor(((clientY - box.top) / box.height) * subject.chart.rows);
    const nearest = bestRun(subject, (first, last, row) => Math.hypot(Math.max(first - x, 0, x - last), row - y));
    if (nearest.cost <= subject.chart.reach) showVoxel(nearest.place, nearest);
    else showNothing("This page holds no voxel near that place.");
  }

  function showTyped({ target }) {
    if (target.value === "") return;
    const place = currentSubject().voxels.indexOf(Number(target.value));
    if (place >= 0) showVoxel(place);
    else showNothing(`This page does not hold voxel ${target.value}. The option --voxel of semantic-space reports any voxel.`);
  }

  function showView() {
    const own = all(`.view[data-subject="${subjectIndex()}"]`);
    const chosen = own.find((view) => view.dataset.view === control("view").selectedOptions[0]?.textContent) ?? own[0];
    for (const view of all(".view")) view.hidden = view !== chosen;
  }

  for (const menu of all('[name="view"], [name="subject"]')) menu.addEventListener("change", showView);
  window.addEventListener("pageshow", showView);
  control("search")?.addEventListener("input", showMatches);
  if (!control("voxel")) return;

  const regions = unpackRows(data.regions);
  const showBest = () => showVoxel(currentSubject().best);
  root.classList.add("explorable");
  for (const image of all(".chart")) image.addEventListener("click", showClicked);
  control("voxel").addEventListener("input", showTyped);
  control("subject").addEventListener("change", showBest);
  control("region").addEventListener("change", ({ target }) =>
    target.selectedIndex > 0 ? showResponses(regions, target.selectedIndex - 1, target.value) : showBest());
  showBest();
});
