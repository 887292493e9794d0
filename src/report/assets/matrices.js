// Redraws the cells of one labelled figure with whichever matrix is chosen.
semcortex.widget("matrices", (root, { conditions, matrices, scale, stem }) => {
  const { element } = semcortex;
  const count = conditions.length;
  const cells = root.querySelector("image.cells");
  const menu = element("select", {}, ...matrices.map(({ name }) => element("option", {}, name)));
  const readout = element("p", { className: "readout" });
  let pairs = semcortex.unpack(matrices[0].pairs, Float32Array);

  function valueAt(row, column) {
    const [first, second] = [Math.min(row, column), Math.max(row, column)];
    return first === second ? NaN : pairs[first * count - (first * (first + 1)) / 2 + second - first - 1];
  }

  function percentiles() {
    const sorted = pairs.filter((value) => !Number.isNaN(value)).sort();
    const found = new Map();
    for (let first = 0, end = 0; first < sorted.length; first = end) {
      while (sorted[end] === sorted[first]) end++;
      found.set(sorted[first], (50 * (first + end)) / sorted.length);
    }
    return found;
  }

  menu.onchange = () => {
    const { name, pairs: packed } = matrices[menu.selectedIndex];
    pairs = semcortex.unpack(packed, Float32Array);
    const percentileOf = percentiles();
    const side = Math.ceil(400 / count);
    const canvas = element("canvas", { width: count * side, height: count * side });
    const context = canvas.getContext("2d");
    for (let row = 0; row < count; row++) {
      for (let column = 0; column < count; column++) {
        context.fillStyle = `rgb(${semcortex.colour(scale, percentileOf.get(valueAt(row, column)) ?? NaN)})`;
        context.fillRect(column * side, row * side, side, side);
      }
    }
    cells.href.baseVal = canvas.toDataURL();
    root.querySelector(".title text").textContent = name;
    root.querySelector(".drawing").dataset.file = `${stem}-${name}`;
    readout.textContent = "";
  };

  cells.onpointermove = (event) => {
    const box = cells.getBoundingClientRect();
    const place = (distance, length) => Math.min(count - 1, Math.max(0, Math.floor((distance / length) * count)));
    const [row, column] = [place(event.clientY - box.top, box.height), place(event.clientX - box.left, box.width)];
    const value = valueAt(row, column);
    readout.textContent = `${conditions[row]} and ${conditions[column]}: ${Number.isNaN(value) ? "n/a" : value.toPrecision(4)}`;
  };

  root.prepend(element("div", { className: "controls" }, element("label", { hidden: matrices.length < 2 }, "Matrix ", menu), readout));
});
