"use strict";

const semcortex = {
  /** Calls `start(root, data)` for each widget of this kind. */
  widget(kind, start) {
    for (const root of document.querySelectorAll(`[data-widget="${kind}"]`)) {
      start(root, JSON.parse(root.nextElementSibling.textContent));
    }
  },

  unpack(base64, Type) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new Type(bytes.buffer);
  },

  /** Children that are strings become text, never markup. */
  element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  },

  fixed(value, decimals) {
    if (value === null || Number.isNaN(value)) return "n/a";
    const digits = Math.abs(value).toFixed(decimals);
    return value < 0 && Number(digits) !== 0 ? "−" + digits : digits;
  },

  /** A page that was mailed has no figures/ beside it. `stem` and `source` give the file's name and its SVG. */
  saveButtons(stem, source) {
    const { element } = semcortex;
    const download = (blob, ending) => element("a", { href: URL.createObjectURL(blob), download: stem() + ending }).click();
    const text = () => new XMLSerializer().serializeToString(source());
    const saveSvg = () => download(new Blob([text()], { type: "image/svg+xml" }), ".svg");
    const savePng = async () => {
      const zoom = 4; // 384 dots to the inch
      const image = element("img", { src: "data:image/svg+xml," + encodeURIComponent(text()) });
      await image.decode();
      const canvas = element("canvas", { width: image.width * zoom, height: image.height * zoom });
      canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
      canvas.toBlob((blob) => download(blob, ".png"));
    };
    const buttons = [element("button", { onclick: saveSvg }, "Save SVG"), element("button", { onclick: savePng }, "Save PNG")];
    return element("div", { className: "save" }, ...buttons);
  },

  colour({ stops, low, high, missing }, value) {
    if (Number.isNaN(value)) return missing;
    const place = Math.min(1, Math.max(0, (value - low) / (high - low))) * (stops.length - 1);
    const stop = Math.min(Math.floor(place), stops.length - 2);
    return stops[stop].map((level, i) => Math.round(level + (stops[stop + 1][i] - level) * (place - stop)));
  },
};

for (const figure of document.querySelectorAll(".choices")) {
  const menu = figure.querySelector("select");
  const show = () => figure.querySelectorAll(".choice").forEach((choice, i) => (choice.hidden = i !== menu.selectedIndex));
  menu.addEventListener("change", show);
  window.addEventListener("pageshow", show);
}

for (const drawing of document.querySelectorAll(".drawing")) {
  const stem = () => drawing.dataset.file.replace(/^figures\/|\.svg$/g, "");
  drawing.append(semcortex.saveButtons(stem, () => drawing.querySelector("svg")));
}
