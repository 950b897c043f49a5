// The frontend of save_dialog.py. The preview is the SVG file itself, and the PNG is drawn from the preview.
// chart.js has loaded Plotly, because the dialog opens from a plot's toolbar.

const PNG_HEADER_LENGTH = 33; // the signature and the IHDR chunk

export default function ({ parentElement, data }) {
  const preview = parentElement.querySelector(".lens-preview") ?? createPreview(parentElement);
  const version = JSON.stringify(data);
  if (preview.version !== version) updatePreview(preview, data, version);
  return () => URL.revokeObjectURL(preview.querySelector("img").src);
}

function createPreview(parent) {
  const preview = parent.appendChild(document.createElement("div"));
  preview.className = "lens-chart lens-preview";
  preview.innerHTML = `<img alt="Preview of the saved figure"><p class="lens-small"></p>
    <button class="lens-copy">Download SVG</button><button class="lens-copy">Download PNG</button>`;
  return preview;
}

async function updatePreview(preview, data, version) {
  const [image, caption, svgButton, pngButton] = preview.children;
  Object.assign(preview, { version, ariaBusy: "true" });
  svgButton.disabled = pngButton.disabled = true;
  try {
    const svg = await renderSvg(JSON.parse(data.figure), data.sizeMm);
    if (preview.version !== version) return;
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(svg);
    await image.decode();
    caption.textContent = data.caption;
    svgButton.onclick = () => downloadBlob(svg, `${data.fileName}.svg`);
    pngButton.onclick = async () => downloadBlob(await renderPng(image, data.pngSize, data.dpi), `${data.fileName}.png`);
    svgButton.disabled = false;
    pngButton.disabled = !data.pngSize.length;
  } catch (error) {
    if (preview.version === version) caption.textContent = `The figure could not be drawn: ${error.message}`;
  }
  if (preview.version === version) preview.ariaBusy = "false";
}

async function renderSvg(figure, [widthMm, heightMm]) {
  const { width, height } = figure.layout;
  // Only 3D and matrix plots still use WebGL, whose points are embedded as an image.
  const source = await Plotly.toImage(
    { ...figure, config: { plotGlPixelRatio: 4 } },
    { format: "svg", width, height, imageDataOnly: true },
  );
  const sized = source.replace(/width="[\d.]+" height="[\d.]+"/, `width="${widthMm}mm" height="${heightMm}mm"`);
  return new Blob([sized], { type: "image/svg+xml" });
}

async function renderPng(image, [width, height], dpi) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  const png = await new Promise((resolve) => canvas.toBlob(resolve));
  const parts = [png.slice(0, PNG_HEADER_LENGTH), buildResolutionChunk(dpi), png.slice(PNG_HEADER_LENGTH)];
  return new Blob(parts, { type: "image/png" });
}

// A pHYs chunk: length, type, pixels per meter in x and y, the unit, and the CRC of all but the length.
function buildResolutionChunk(dpi) {
  const bytes = new Uint8Array(21);
  const view = new DataView(bytes.buffer);
  view.setUint32(0, 9);
  bytes.set(new TextEncoder().encode("pHYs"), 4);
  for (const offset of [8, 12]) view.setUint32(offset, Math.round(dpi / 0.0254));
  bytes[16] = 1;
  view.setUint32(17, computeCrc32(bytes.subarray(4, 17)));
  return bytes;
}

function computeCrc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

function downloadBlob(blob, download) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
