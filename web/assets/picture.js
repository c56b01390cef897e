// Saves the scene's SVG for programs that have no style sheet for it.
"use strict";

window.amqplay.savePicture = async (markup, name) => {
  const svg = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
  const bench = Object.assign(document.createElement("div"), { className: "picture" });
  document.body.append(bench);
  bench.append(svg);

  const looks = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "opacity"];
  const type = ["font-family", "font-size", "font-weight", "text-anchor"];
  for (const element of svg.querySelectorAll("*")) {
    const style = getComputedStyle(element);
    for (const property of element.tagName === "text" ? [...looks, ...type] : looks) {
      element.setAttribute(property, style.getPropertyValue(property).replace("rgba(0, 0, 0, 0)", "none"));
    }
  }
  bench.remove();

  const { width, height } = svg.viewBox.baseVal;
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
  let file = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });

  if (name.endsWith(".png")) {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
    await image.decode();
    const scale = Math.min(2, 16000 / Math.max(width, height)); // a canvas has a largest size
    const canvas = new OffscreenCanvas(width * scale, height * scale);
    const pen = canvas.getContext("2d");
    pen.fillStyle = "#fff";
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);
    file = await canvas.convertToBlob();
  }
  window.amqplay.download(name, file);
};
