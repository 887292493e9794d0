// Three planes through a map. Pixels are looked up through millimetres, so the subject's left is on the
// left however the files are stored.
semcortex.widget("slices", (root, data) => {
  const { element, fixed, unpack } = semcortex;
  const { grid, underlay, extent, step, overlap } = data;
  const levels = unpack(underlay.levels, Uint8Array);
  const offsets = unpack(data.offsets, Int32Array);
  const voxelAtOffset = new Int32Array(grid.shape[0] * grid.shape[1] * grid.shape[2]).fill(-1);
  offsets.forEach((offset, voxel) => (voxelAtOffset[offset] = voxel));
  const maps = data.maps;
  for (const array of maps.flatMap((map) => [map, ...map.tests, ...map.details])) {
    array.values = unpack(array.values, Float32Array);
  }
  let cursor = maps[0].peak;
  let colours = [];

  const transform = (m, [x, y, z]) => [0, 4, 8].map((r) => m[r] * x + m[r + 1] * y + m[r + 2] * z + m[r + 3]);
  const offsetIn = ({ shape }, i, j, k) =>
    i >= 0 && j >= 0 && k >= 0 && i < shape[0] && j < shape[1] && k < shape[2] ? i + shape[0] * (j + shape[1] * k) : -1;
  const indexAt = (place) => transform(grid.inverse, place).map(Math.round);
  const voxelAt = (place) => voxelAtOffset[offsetIn(grid, ...indexAt(place))] ?? -1;

  function levelAt(place) {
    const level = (i, j, k) => levels[offsetIn(underlay.grid, i, j, k)] ?? 0;
    if (!underlay.smooth) return level(...indexAt(place));
    const index = transform(underlay.grid.inverse, place);
    const [i, j, k] = index.map(Math.floor);
    const mixed = (fraction, low, high) => low + (high - low) * fraction;
    const alongI = (row, slice) => mixed(index[0] - i, level(i, row, slice), level(i + 1, row, slice));
    const alongJ = (slice) => mixed(index[1] - j, alongI(j, slice), alongI(j + 1, slice));
    return mixed(index[2] - k, alongJ(k), alongJ(k + 1));
  }

  const menu = (className, names) => element("select", { className }, ...names.map((name) => element("option", {}, name)));
  const testNames = [...new Set(maps.flatMap((map) => map.tests.map((test) => test.name)))];
  const mapMenu = menu("map", [...maps.map((map) => map.name), ...(overlap ? ["Overlap"] : [])]);
  const testMenu = menu("test", [...testNames, "no test"]);
  const alpha = element("input", { className: "alpha", type: "number", min: 0, max: 1, step: "any", value: data.alpha });
  const least = element("input", { className: "least", type: "range", min: 0, max: 100, value: 0 });
  const leastText = element("output");
  const controls = element(
    "div",
    { className: "controls" },
    element("label", { hidden: mapMenu.length < 2 }, "Map ", mapMenu),
    element("span", { hidden: testNames.length === 0 }, element("label", {}, "Test ", testMenu), element("label", {}, " at most ", alpha)),
    element("label", {}, "Threshold ", least, " ", leastText),
  );
  const readout = element("p", { className: "readout" });
  const keys = [...root.querySelectorAll(".key"), element("div", { className: "key overlap" })];
  const shownMaps = () => (mapMenu.selectedIndex < maps.length ? [maps[mapMenu.selectedIndex]] : maps.slice(0, Math.log2(overlap.names.length)));
  function floorOf({ scale, twoSided }) {
    const low = twoSided ? 0 : scale.low;
    return least.valueAsNumber === 0 ? -Infinity : low + ((scale.high - low) * least.valueAsNumber) / 100;
  }

  function passing(map) {
    const test = map.tests.find(({ name }) => name === testNames[testMenu.selectedIndex]);
    const [floor, most] = [floorOf(map), Math.fround(alpha.valueAsNumber)];
    const height = map.twoSided ? Math.abs : (value) => value;
    return (voxel) => height(map.values[voxel]) >= floor && (!test || test.values[voxel] <= most);
  }

  function overlapColours() {
    const tests = shownMaps().map((map) => {
      const passes = passing(map);
      return (voxel) => passes(voxel) && (!map.twoSided || map.values[voxel] > 0);
    });
    const sets = Array.from(offsets, (_, voxel) => tests.reduce((set, passes, bit) => set | (passes(voxel) << bit), 0));
    const entry = (set) => {
      const swatch = element("span", { className: "swatch", style: `background: rgb(${overlap.colours[set]})` });
      return element("div", {}, swatch, `${overlap.names[set]} (${sets.filter((one) => one === set).length})`);
    };
    keys.at(-1).replaceChildren(...[1, 2, 4, 3, 5, 6, 7].filter((set) => set < overlap.names.length).map(entry));
    return sets.map((set) => (set ? overlap.colours[set] : null));
  }

  function floorText() {
    const [map, other] = shownMaps();
    if (least.valueAsNumber === 0) return "none";
    return other ? `${least.value}% of each scale` : `${map.twoSided ? "±" : ""}${fixed(floorOf(map), 3)}`;
  }

  function recolour() {
    const [map, other] = shownMaps();
    const passes = passing(map);
    colours = other ? overlapColours() : Array.from(map.values, (value, voxel) => (passes(voxel) ? semcortex.colour(map.scale, value) : null));
    keys.forEach((key, i) => (key.hidden = i !== mapMenu.selectedIndex));
    leastText.textContent = `${floorText()}; ${colours.filter(Boolean).length} voxels shown`;
    draw();
  }

  function describeCursor() {
    const voxel = voxelAt(cursor);
    const place = `x ${fixed(cursor[0], 0)}, y ${fixed(cursor[1], 0)}, z ${fixed(cursor[2], 0)} mm`;
    if (voxel < 0) return `${place}, outside the mask`;
    const significant = (value) => (Number.isNaN(value) ? "n/a" : value.toPrecision(2));
    const values = (map) =>
      [
        `${map.name}: ${map.scale.label} = ${fixed(map.values[voxel], 3)}`,
        ...map.details.map((detail) => `${detail.name} = ${fixed(detail.values[voxel], 2)}`),
        ...map.tests.map((test) => `${test.name} = ${significant(test.values[voxel])}`),
      ].join("; ");
    return `${place}, voxel (${indexAt(cursor).join(", ")}). ${shownMaps().map(values).join(". ")}`;
  }

  /** The cursor settles on the middle of a voxel, so that the place shown is that of the values. */
  function moveTo(place) {
    const inside = place.map((value, axis) => Math.min(extent[axis][1], Math.max(extent[axis][0], value)));
    cursor = transform(grid.affine, indexAt(inside));
    draw();
  }

  const pixels = (axis) => Math.round((extent[axis][1] - extent[axis][0]) / step);

  function makePlane(axis) {
    const [across, up] = [axis === 0 ? 1 : 0, axis === 2 ? 1 : 2];
    const canvas = element("canvas", { width: pixels(across), height: pixels(up), tabIndex: 0 });
    const caption = element("div");
    const placeOf = (x, y) => Object.assign([...cursor], { [across]: extent[across][0] + x * step, [up]: extent[up][1] - y * step });
    canvas.onpointerdown = canvas.onpointermove = (event) => event.buttons === 1 && moveTo(placeOf(event.offsetX, event.offsetY));
    canvas.onkeydown = (event) => {
      const move = { ArrowLeft: [across, -1], ArrowRight: [across, 1], ArrowDown: [up, -1], ArrowUp: [up, 1] }[event.key];
      if (!move) return;
      event.preventDefault();
      const voxelSide = Math.max(...grid.affine.slice(4 * move[0], 4 * move[0] + 3).map(Math.abs));
      moveTo(Object.assign([...cursor], { [move[0]]: cursor[move[0]] + move[1] * voxelSide }));
    };

    function paintMap() {
      const context = canvas.getContext("2d");
      const image = context.createImageData(canvas.width, canvas.height);
      const place = [...cursor];
      for (let y = 0, at = 0; y < canvas.height; y++) {
        place[up] = extent[up][1] - (y + 0.5) * step;
        for (let x = 0; x < canvas.width; x++, at += 4) {
          place[across] = extent[across][0] + (x + 0.5) * step;
          const colour = colours[voxelAt(place)];
          if (colour) image.data.set(colour, at);
          else image.data.fill(levelAt(place), at, at + 3);
          image.data[at + 3] = 255;
        }
      }
      context.putImageData(image, 0, 0);
    }

    function paint() {
      paintMap();
      const context = canvas.getContext("2d");
      const [x, y, gap] = [Math.floor((cursor[across] - extent[across][0]) / step), Math.floor((extent[up][1] - cursor[up]) / step), 6];
      context.fillStyle = "rgba(255, 255, 255, 0.45)";
      context.fillRect(0, y, x - gap, 1);
      context.fillRect(x + gap + 1, y, canvas.width, 1);
      context.fillRect(x, 0, 1, y - gap);
      context.fillRect(x, y + gap + 1, 1, canvas.height);
      caption.textContent = `${"xyz"[axis]} = ${fixed(cursor[axis], 0)} mm`;
    }

    const sides = ["first", "last"].map((end, i) => element("span", { className: `side ${end}` }, (axis === 0 ? "PA" : "LR")[i]));
    const frame = element("div", { className: "frame", style: `height: ${Math.max(pixels(1), pixels(2))}px` }, canvas, ...sides);
    return { paint, paintMap, canvas, sides, caption, node: element("div", { className: `plane ${["sagittal", "coronal", "axial"][axis]}` }, frame, caption) };
  }

  const planes = [0, 1, 2].map(makePlane);

  function draw() {
    for (const plane of planes) plane.paint();
    readout.textContent = describeCursor();
  }

  /** The planes as they stand, without the cursor, for a manuscript. */
  function viewAsSvg() {
    const shape = (tag, attributes, ...children) => {
      const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
      for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
      made.append(...children);
      return made;
    };
    const [top, height] = [26, Math.max(pixels(1), pixels(2))];
    const test = testMenu.value === "no test" || !shownMaps()[0].tests.length ? [] : [`${testMenu.value} ≤ ${alpha.value}`];
    const limits = [...test, ...(least.valueAsNumber === 0 ? [] : [`threshold ${floorText()}`])].join(", ");
    const parts = [shape("text", { x: 6, y: 17, "font-weight": "bold" }, mapMenu.value + (limits && ` (${limits})`))];
    let x = 6;
    for (const { paintMap, canvas, sides, caption } of planes) {
      paintMap();
      const { width } = canvas;
      const mark = { y: top + 15, fill: "#fff", "font-weight": "bold" };
      const image = shape("image", { x, y: top + (height - canvas.height) / 2, width, height: canvas.height });
      image.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", canvas.toDataURL());
      parts.push(
        shape("rect", { x, y: top, width, height }),
        image,
        shape("text", { ...mark, x: x + 4 }, sides[0].textContent),
        shape("text", { ...mark, x: x + width - 4, "text-anchor": "end" }, sides[1].textContent),
        shape("text", { x: x + width / 2, y: top + height + 15, "text-anchor": "middle" }, caption.textContent),
      );
      x += width + 4;
    }
    draw();
    const key = keys[mapMenu.selectedIndex];
    const entry = (row, i) => [
      shape("rect", { x: 8, y: 18 * i, width: 14, height: 10, stroke: "#444", fill: row.firstChild.style.backgroundColor }),
      shape("text", { x: 28, y: 18 * i + 9 }, row.textContent),
    ];
    const bar = key.querySelector("svg");
    parts.push(shape("g", { transform: `translate(${x} ${top})` }, ...(bar ? [bar.cloneNode(true)] : [...key.children].flatMap(entry))));
    const size = { width: x + key.offsetWidth + 20, height: top + Math.max(height + 22, key.offsetHeight) };
    return shape("svg", { ...size, "font-size": 12, "font-family": getComputedStyle(root).fontFamily }, shape("rect", { ...size, fill: "#fff" }), ...parts);
  }

  const rows = root.querySelectorAll("tbody tr");
  data.landmarks.forEach((landmark, i) => {
    rows[i].tabIndex = 0;
    rows[i].onkeydown = (event) => event.key === "Enter" && rows[i].click();
    rows[i].onclick = () => {
      rows.forEach((row) => row.classList.toggle("chosen", row === rows[i]));
      if (landmark.map < maps.length) mapMenu.selectedIndex = landmark.map;
      if (landmark.test) [testMenu.value, alpha.value] = [landmark.test, landmark.level];
      cursor = landmark.at;
      recolour();
    };
  });
  const save = semcortex.saveButtons(() => `planes-${mapMenu.value}`, viewAsSvg);
  controls.addEventListener("input", recolour);
  root.prepend(controls, element("div", { className: "planes" }, ...planes.map((plane) => plane.node), ...keys), save, readout);
  recolour();
});
