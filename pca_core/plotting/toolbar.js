// Plotly's config, for the dashboard and the report. Each argument is a group of extra toolbar buttons.
function plotConfig(saveButtons = createDownloadButtons(), ...buttonGroups) {
  return {
    displaylogo: false,
    showSendToCloud: false,
    // The default ratio of 2 renders four times the pixels needed when devicePixelRatio is 1.
    plotGlPixelRatio: Math.min(Math.max(devicePixelRatio, 1), 4),
    modeBarButtonsToRemove: ["toImage", "zoomIn2d", "zoomOut2d", "autoScale2d", "sendChartToCloud"],
    modeBarButtonsToAdd: [saveButtons, ...buttonGroups],
  };
}

// The report's buttons, which save a plot under the name in its `data-file-name`.
function createDownloadButtons() {
  const createButton = (format, scale, icon) => ({
    name: `save-${format}`,
    title: `Save as ${format.toUpperCase()}`,
    icon,
    click: (plot) => {
      const size = { width: 1000, height: Math.max(700, plot.layout.height ?? 0) };
      Plotly.downloadImage(buildLightFigure(plot), { format, scale, filename: plot.dataset.fileName, ...size });
    },
  });
  const svgIcon = {
    svg: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20">
      <text y="14" textLength="20" lengthAdjust="spacingAndGlyphs" style="font: 700 12px sans-serif" fill="#8a929c">SVG</text>
    </svg>`,
  };
  return [createButton("png", 2, Plotly.Icons.camera), createButton("svg", 1, svgIcon)];
}

// Plotly measures the legend in the font that it is given, so that must be one that other programs have too.
function buildLightFigure({ data, layout }) {
  const font = { family: "Arial, Helvetica, Liberation Sans, sans-serif", color: "#222222" };
  const legend = { ...layout.legend, font, maxheight: 1 };
  return { data, layout: { ...layout, font, legend, paper_bgcolor: "white", plot_bgcolor: "white" } };
}
