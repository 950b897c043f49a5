// Plotly's button and slider are SVG elements that respond only to a pointer. This adds focus, ARIA roles and keys.
if (!window.lensKeyboardControlsInstalled) {
  window.lensKeyboardControlsInstalled = true;
  const [PLAY_BUTTON, SLIDER_GRIP] = [".updatemenu-button", ".slider-grip-rect"];

  const setAttributes = (element, attributes) => {
    for (const [name, value] of Object.entries(attributes)) element?.setAttribute(name, value);
  };

  // Every frame redraws the annotations, so the observer also runs after each frame.
  new MutationObserver(() => {
    const plot = document.querySelector(".lens-lesson .js-plotly-plot");
    const slider = plot?.layout?.sliders?.[0];
    if (!slider) return;
    setAttributes(plot.querySelector(PLAY_BUTTON), { tabindex: 0, role: "button", "aria-label": "Play" });
    setAttributes(plot.querySelector(SLIDER_GRIP), {
      tabindex: 0,
      role: "slider",
      "aria-label": "Frame",
      "aria-valuemin": 0,
      "aria-valuemax": slider.steps.length - 1,
      "aria-valuenow": slider.active,
      "aria-valuetext": plot.querySelector('.annotation[data-index="0"]')?.textContent ?? "",
    });
  }).observe(document.body, { childList: true, subtree: true });

  const findCommand = ({ target, key }, { sliders: [{ active, steps }], updatemenus }) => {
    if (target.matches(PLAY_BUTTON)) return ["Enter", " "].includes(key) && updatemenus[0].buttons[0];
    const offsets = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, Home: -Infinity, End: Infinity };
    return key in offsets && steps[Math.max(0, Math.min(active + offsets[key], steps.length - 1))];
  };

  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const plot = event.target.closest?.(`.lens-lesson :is(${PLAY_BUTTON}, ${SLIDER_GRIP})`)?.closest(".js-plotly-plot");
    const command = plot && findCommand(event, plot.layout);
    if (!command) return;
    event.preventDefault();
    // The promise rejects when a later command interrupts this one.
    Plotly.animate(plot, ...command.args).catch(() => {});
  });
}
