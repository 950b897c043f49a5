"""Measure the latency from user input to paint, with the browser's clock."""

from collections.abc import Callable
from pathlib import Path

from tests.support.browser import IS_IDLE, Tab

TIMEOUT_MS = 120_000
# The timer starts at the last input event, which excludes Playwright's own latency.
RESET_TIMER = """() => {
    if (!window.timer) {
        for (const type of ['pointerup', 'keydown', 'change'])
            window.addEventListener(type, (event) => { timer.startTime = event.timeStamp }, true);
        const {send} = WebSocket.prototype, onResponse = () => { timer.hasResponse = true };
        WebSocket.prototype.send = function (data) {
            this.addEventListener('message', onResponse, {once: true});
            send.call(this, data);
        };
        // A short script run never sets the running state, so the first mutation after a response also counts.
        const app = document.querySelector('[data-testid=stApp]');
        new MutationObserver((mutations) => {
            timer.hasRun ||= timer.hasResponse || mutations.some(({type}) => type === 'attributes');
        }).observe(app, {subtree: true, childList: true, attributeFilter: ['data-test-script-state']});
    }
    window.timer = {previousData: [...document.querySelectorAll('.js-plotly-plot')].map((plot) => plot.data)};
}"""
# The result has been painted two animation frames after the condition holds.
WAIT_FOR_PAINT = """() => new Promise((resolve) => {
    const deadline = performance.now() + %d;
    const finish = () => resolve((performance.now() - timer.startTime) / 1000);
    const poll = () => (%s)()
        ? requestAnimationFrame(() => requestAnimationFrame(finish))
        : performance.now() > deadline ? resolve(NaN) : setTimeout(poll, 4);
    poll();
})"""
IS_TUTORIAL_IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && document.querySelector('[data-testid=stSlider]')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')
    && [...document.querySelectorAll('[data-testid=stPlotlyChart]')].every((plot) => plot.querySelector('.main-svg'))"""
IS_RUN_COMPLETE = f"() => timer.hasRun && ({IS_IDLE})()"
HAS_NEW_SCATTER = """() => [...document.querySelectorAll('.js-plotly-plot')].some((plot) =>
    !timer.previousData.includes(plot.data) && plot.querySelector('.xtitle')?.textContent.startsWith('PC1'))"""
THRESHOLD = "parseInt(document.querySelector('[data-testid=stSliderThumbValue]').textContent)"


class TutorialTab(Tab):
    """A tab of tutorial_app.py, which lacks the PCA Lens elements that IS_IDLE requires."""

    def wait_until_idle(self) -> None:
        for _ in range(2):
            self.page.wait_for_timeout(200)
            self.page.wait_for_function(IS_TUTORIAL_IDLE)


def measure_action(tab: Tab, action: Callable[[], object], condition: str = IS_RUN_COMPLETE) -> float:
    """Return the seconds from the last input event of `action` until the JavaScript `condition` holds."""
    tab.page.set_default_timeout(TIMEOUT_MS)
    tab.page.evaluate(RESET_TIMER)
    action()
    elapsed = tab.page.evaluate(WAIT_FOR_PAINT % (TIMEOUT_MS, condition))
    if not elapsed > 0:
        raise TimeoutError(f"No input event, or `condition` was false for {TIMEOUT_MS} ms. Page: {tab.text[:300]!r}")
    return elapsed


def measure_upload(tab: Tab, path: Path | list[Path]) -> float:
    return measure_action(tab, lambda: tab.upload(path), HAS_NEW_SCATTER)


def measure_threshold_change(tab: Tab, fraction: float) -> float:
    """Click the slider's track at `fraction` of its width."""
    track = tab.page.get_by_test_id("stSlider").first.bounding_box()
    thumb = tab.page.get_by_test_id("stSliderThumbValue").first.bounding_box()
    position = track["x"] + fraction * track["width"], thumb["y"] + thumb["height"] + 8
    # A script run can end before the page shows the running state, so the condition tests the run's output.
    condition = f"""() => {THRESHOLD} !== {tab.page.evaluate(THRESHOLD)}
        && document.querySelector('[data-testid=stMain]').textContent.includes({THRESHOLD} + '% threshold')
        && ({IS_TUTORIAL_IDLE if isinstance(tab, TutorialTab) else IS_IDLE})()"""
    return measure_action(tab, lambda: tab.page.mouse.click(*position), condition)


def wait_for_background_work(tab: Tab) -> None:
    tab.wait_until_idle()
    tab.page.wait_for_function("!document.querySelector('.lens-progress')")
    tab.wait_until_idle()
