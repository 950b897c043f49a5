// The frontend of chart.py. All charts of a tab share one instance of this module.

// Creating a WebGL context costs several times as much as rendering, so WebGL plots are pooled by trace type.
const WEBGL_TYPES = ["scattergl", "splom", "scatter3d"];
const plotPool = new Map();
const charts = new WeakMap();
let config, queue;

export default function ({ parentElement, data, setTriggerValue }) {
  if (!charts.has(parentElement)) charts.set(parentElement, new Chart(parentElement));
  const chart = charts.get(parentElement);
  queue ??= loadPlotly(data.library).then(() => setTimeout(() => enqueue(() => warmUpWebGl(chart)), 500));
  chart.update(data, setTriggerValue);
  return () => chart.dispose();
}

class Chart {
  constructor(parent) {
    this.container = parent.appendChild(document.createElement("div"));
    this.container.role = "figure";
    this.resizeObserver = new ResizeObserver(() => enqueue(() => this.resizePlot()));
    this.resizeObserver.observe(this.container);
  }

  update(data, emitEvent) {
    const template = buildTemplate(getComputedStyle(this.container));
    const version = JSON.stringify([data.digest, template]);
    this.emitEvent = emitEvent;
    if (version === this.version) return;
    this.version = version;
    this.container.className = `lens-chart lens-${data.use}`;
    this.container.ariaLabel = data.alt;
    this.container.ariaBusy = "true";
    this.container.style.setProperty("--lens-height", `${data.height}px`);
    enqueue(async () => {
      if (version !== this.version) return;
      Object.assign(this, { data, template });
      await this.renderPlot().catch((error) => {
        console.error(error);
        this.releasePlot();
        this.container.textContent = `The figure could not be drawn: ${error.message}`;
      });
      if (version === this.version) this.container.ariaBusy = "false";
    });
  }

  get isSelectable() {
    return ["points", "outlines"].includes(this.data.use);
  }

  get size() {
    return { width: this.container.clientWidth, height: this.container.clientHeight };
  }

  // A map comes with its labels laid out for several sizes.
  get responsiveLayout() {
    const { layouts } = this.data;
    const width = Math.max(this.size.width, layouts[0]?.[0]);
    const fitting = layouts.findLast(([minWidth, minHeight]) => minWidth <= width && minHeight <= this.size.height);
    const layout = structuredClone((fitting ?? layouts[0])?.[2]);
    // Plotly's automatic halo is gray in the dark theme.
    const halo = Array(3).fill(`0 0 2px ${this.template.layout.paper_bgcolor}`).join();
    for (const { font } of layout?.annotations ?? []) if (font?.shadow) font.shadow = halo;
    return layout;
  }

  // Plotly mutates its arguments, so each call returns a new copy.
  figure() {
    const figure = JSON.parse(this.data.figure);
    const selectionLayout = this.isSelectable && { clickmode: "event", dragmode: "pan" };
    Object.assign(figure.layout, this.responsiveLayout);
    figure.layout = { ...figure.layout, ...selectionLayout, ...this.size, template: this.template };
    // A lesson never reuses a plot, so its config may differ from the shared one.
    const lessonConfig = this.data.use === "lesson" && { displayModeBar: false, scrollZoom: false };
    return { ...figure, config: { ...config, ...lessonConfig } };
  }

  async renderPlot() {
    const figure = this.figure();
    const webGlType = WEBGL_TYPES.find((type) => figure.data.some((trace) => trace.type === type));
    // Animation frames accumulate in a reused plot. A null renderer prevents reuse.
    const renderer = figure.frames?.length ? null : (webGlType ?? "svg");
    if (!this.plot || !renderer || renderer !== this.renderer) {
      this.releasePlot();
      // Creating a WebGL context blocks the main thread, so let the "Drawing…" placeholder paint first.
      if (WEBGL_TYPES.includes(renderer) && !plotPool.has(renderer)) await sleep(30);
      if (!this.version) return;
      this.plot = plotPool.get(renderer) ?? document.createElement("div");
      this.renderer = renderer;
      plotPool.delete(renderer);
      this.container.replaceChildren(this.plot);
    }
    const { plot } = this;
    plot.chart = this;
    const rows = new Set(this.data.selected);
    this.serializedSelection = rows.size ? null : JSON.stringify(EMPTY_SELECTION);
    // A new selection on the same figure keeps the zoom ranges and the drag mode.
    const { dragmode } = plot.layout ?? {};
    const isSameFigure = this.renderedFigure === this.data.figure;
    if (isSameFigure && dragmode) figure.layout.dragmode = dragmode;
    if (!isSameFigure) this.zoomRanges = null;
    for (const [path, range] of Object.entries(this.zoomRanges ?? {}))
      figure.layout[path.split(".")[0]].range = [...range];
    this.renderedFigure = this.data.figure;
    this.removeListeners();
    const previousMargins = serializeMargins(plot);
    await Plotly.react(plot, figure);
    // Plotly can lay out the legend and the axes with the previous figure's margins.
    if (previousMargins && !isSameFigure && previousMargins !== serializeMargins(plot))
      await Plotly.react(plot, this.figure());
    if (rows.size) await this.highlightRows(rows);
    plot.on("plotly_relayout", (change) => {
      if (Object.keys(change).some((key) => key.includes("range["))) this.zoomRanges = getRanges(plot.layout);
    });
    // While a selection outline exists, a click also emits plotly_selected with that outline.
    plot.on("plotly_click", ({ points }) => {
      const rows = points.map((point) => point.customdata).filter(Number.isInteger);
      if (rows.length) this.emitSelection({ outlines: [], rows });
    });
    plot.on("plotly_selected", (event) => event?.selections?.length && this.emitSelection(getOutlines(event)));
    plot.on("plotly_deselect", () => this.emitSelection(EMPTY_SELECTION));
    plot.on("plotly_doubleclick", () => enqueue(() => this.resetAxes()));
  }

  // `rows` is the set of row numbers that were selected on another figure.
  highlightRows(rows) {
    const traces = this.plot._fullData.filter((trace) => trace.customdata);
    const selectedpoints = traces.map(({ customdata }) =>
      [...customdata.keys()].filter((index) => rows.has(customdata[index])),
    );
    return Plotly.restyle(this.plot, { selectedpoints }, traces.map((trace) => trace.index));
  }

  removeListeners() {
    for (const event of ["relayout", "click", "selected", "deselect", "doubleclick"])
      this.plot.removeAllListeners?.(`plotly_${event}`);
  }

  // Plotly emits the same selection again on every pan or zoom.
  emitSelection(selection) {
    if (!this.isSelectable || JSON.stringify(selection) === this.serializedSelection) return;
    this.serializedSelection = JSON.stringify(selection);
    this.emitEvent("selection", { ...selection, digest: this.data.digest });
  }

  // Plotly's built-in reset restores the ranges of the first figure that a reused plot rendered.
  resetAxes() {
    if (!this.plot) return;
    const { layout, config } = this.figure();
    this.zoomRanges = null;
    const axes = Object.fromEntries(getAxes(layout));
    return Plotly.react(this.plot, this.plot.data, { ...this.plot.layout, ...axes }, config);
  }

  resizePlot() {
    const { width, height } = this.size;
    const layout = this.plot?.layout;
    if (!layout || !width || (layout.width === width && layout.height === height)) return;
    // Plotly keeps equal scales only by widening ranges, so pass the requested ones. Animation frames set their own.
    const ranges = this.renderer && structuredClone(this.zoomRanges ?? getRanges(this.figure().layout));
    if (!this.responsiveLayout) return Plotly.relayout(this.plot, { width, height, ...ranges });
    const resized = { ...layout, ...this.responsiveLayout, width, height };
    for (const [path, range] of Object.entries(ranges)) resized[path.split(".")[0]].range = range;
    return Plotly.react(this.plot, this.plot.data, resized, config);
  }

  releasePlot() {
    const { plot, renderer } = this;
    if (!plot) return;
    this.removeListeners();
    this.plot = plot.chart = null;
    plot.remove();
    if (WEBGL_TYPES.includes(renderer) && !plotPool.has(renderer)) plotPool.set(renderer, plot);
    else Plotly.purge(plot);
  }

  dispose() {
    this.version = null;
    this.resizeObserver.disconnect();
    this.releasePlot();
  }
}

const getAxes = (layout) => Object.entries(layout).filter(([name]) => /^[xy]axis\d*$/.test(name));
const getRanges = (layout) =>
  Object.fromEntries(getAxes(layout).flatMap(([name, { range }]) => (range ? [[`${name}.range`, [...range]]] : [])));
const serializeMargins = (plot) => JSON.stringify(plot._fullLayout?._size);
const sleep = (delayMs) => new Promise((resolve) => setTimeout(resolve, delayMs));

const EMPTY_SELECTION = { outlines: [], rows: [] };

// Only the polygons are sent, because the server also has the rows that are not plotted.
function getOutlines({ selections }) {
  const outlines = selections.map(({ path, x0, x1, y0, y1 }) =>
    path
      ? path.slice(1, -1).split("L").map((vertex) => vertex.split(",").map(Number))
      : [[x0, y0], [x1, y0], [x1, y1], [x0, y1]],
  );
  return { outlines, rows: [] };
}

// Runs tasks serially, and yields to the event loop after each so that the browser can paint and handle input.
function enqueue(task) {
  queue = queue.then(task).catch(console.error).then(() => sleep(0));
}

async function loadPlotly(src) {
  await new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })),
  );
  const saveButton = {
    name: "save",
    title: "Save figure",
    icon: Plotly.Icons.camera,
    click: (plot) => {
      if (document.fullscreenElement) document.exitFullscreen();
      plot.chart.emitEvent("save", true);
    },
  };
  const resetButton = {
    name: "reset",
    title: "Reset axes",
    icon: Plotly.Icons.home,
    click: (plot) => plot.chart.resetAxes(),
  };
  const fullscreenButton = {
    name: "fullscreen",
    title: "Full screen",
    icon: Plotly.Icons.autoscale,
    click: (plot) =>
      document.fullscreenElement ? document.exitFullscreen() : plot.chart.container.requestFullscreen(),
  };
  // All plots share one config, because Plotly.react recreates a plot whose config changes.
  config = { ...plotConfig([saveButton], [resetButton, fullscreenButton]), doubleClick: false };
  config.modeBarButtonsToRemove.push("resetScale2d");
}

// Adds a WebGL plot with the layout of `chart` to the pool, before a large table needs one.
async function warmUpWebGl(chart) {
  if (!chart.plot || plotPool.size || document.querySelector(".gl-canvas")) return;
  const plot = document.createElement("div");
  const data = [{ type: "scattergl", mode: "markers", x: [0, 1], y: [0, 1], marker: { size: 4, opacity: 0.5 } }];
  const layout = { ...chart.size, margin: chart.plot.layout.margin, template: chart.template };
  await Plotly.react(plot, { data, layout, config });
  plotPool.set("scattergl", plot);
}

function buildTemplate(style) {
  const [textColor, backgroundColor, family] = ["text-color", "background-color", "font"].map((name) =>
    style.getPropertyValue(`--st-${name}`),
  );
  const [mutedColor, gridColor] = ["b3", "1a"].map((alpha) => textColor + alpha);
  const title = { font: { size: 13 } };
  const axis = { gridcolor: gridColor, zerolinecolor: gridColor, automargin: true, title: { ...title, standoff: 18 } };
  const colorBar = { colorbar: { outlinewidth: 0 } };
  return {
    data: {
      heatmap: [{ ...colorBar, textfont: { color: textColor } }],
      ...Object.fromEntries([...WEBGL_TYPES, "scatter"].map((type) => [type, [{ marker: colorBar }]])),
    },
    layout: {
      font: { color: mutedColor, family, size: 11.25 },
      paper_bgcolor: backgroundColor,
      plot_bgcolor: backgroundColor,
      margin: { pad: 7 },
      xaxis: { ...axis, showgrid: false, zeroline: false },
      yaxis: axis,
      annotationdefaults: { font: { color: textColor } },
      legend: { font: { color: textColor } },
      hoverlabel: { bgcolor: backgroundColor, bordercolor: gridColor, font: { color: textColor, family } },
    },
  };
}
