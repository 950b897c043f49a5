// Rotates the line of step 1 on drag, by showing the frame nearest to the pointer's angle from the plot's center.
if (!window.lensDragRotationInstalled) {
  window.lensDragRotationInstalled = true;
  document.addEventListener("pointerdown", (downEvent) => {
    const plot = downEvent.target.closest?.('.nsewdrag[data-subplot="xy"]')?.closest(".js-plotly-plot");
    const degreesPerFrame = plot?.layout.meta?.degreesPerFrame;
    if (!degreesPerFrame) return;
    const box = downEvent.target.getBoundingClientRect();
    const rotateLine = (event) => {
      const radians = Math.atan2(box.top + box.height / 2 - event.clientY, event.clientX - box.left - box.width / 2);
      const angle = ((radians * 180) / Math.PI + 180) % 180;
      Plotly.animate(plot, ...plot.layout.sliders[0].steps[Math.round(angle / degreesPerFrame)].args).catch(() => {});
    };
    const controller = new AbortController();
    const options = { signal: controller.signal, capture: true };
    document.addEventListener("pointermove", rotateLine, options);
    for (const type of ["pointerup", "pointercancel"]) document.addEventListener(type, () => controller.abort(), options);
    rotateLine(downEvent);
  });
}
