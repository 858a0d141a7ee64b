"""Times the review desk in Chromium, from a trial's last key to the next item on the screen."""

import importlib.util
import shutil
from typing import Any

from django.urls import reverse

from twentyfold.bench.scratch import Scratch
from twentyfold.bench.timing import percentile

_KEYS = "ppp"
_READY = "#content:not([aria-busy]) #desk[data-loaded]"
# A timer that is set within a frame's callback runs once that frame has been drawn.
_WATCH = """() => {
  const shown = () => document.getElementById("desk").dataset.item;
  const item = shown();
  let pressed;
  addEventListener("keydown", (key) => { pressed = key.timeStamp; }, { capture: true, once: true });
  const drawn = (test) => new Promise(function look(done) {
    const stop = () => done(performance.now() - pressed);
    requestAnimationFrame(() => (test() ? setTimeout(stop) : look(done)));
  });
  const ruled = () => shown() !== item && !document.getElementById("content").ariaBusy;
  window.laps = Promise.all([drawn(() => shown() !== item), drawn(ruled)]);
}"""


def find_chromium() -> str | None:
    if importlib.util.find_spec("playwright") is None:
        return None
    return shutil.which("chromium") or shutil.which("chromium-browser")


def measure(scratch: Scratch, chromium: str, sign_in: str, trials: int) -> dict[str, Any]:
    with scratch.site() as (_, port):
        laps = _laps(chromium, f"http://127.0.0.1:{port}", sign_in, trials)
    shown, ruled = (
        {"p50": round(percentile(list(each), 0.5)), "p95": round(percentile(list(each), 0.95))}
        for each in zip(*laps, strict=True)
    )
    return {"trials": trials, "keys": len(_KEYS), "shown_ms": shown, "ruled_ms": ruled}


def _laps(chromium: str, address: str, sign_in: str, trials: int) -> list[list[float]]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(base_url=address)
        page.goto(sign_in)
        page.goto(reverse("review-queue"))
        page.keyboard.press("n")
        laps = []
        for _ in range(trials):
            # A reviewer reads for longer than the next item takes to load.
            page.wait_for_selector(_READY)
            page.keyboard.type(_KEYS[:-1])
            page.evaluate(_WATCH)
            page.keyboard.press(_KEYS[-1])
            laps.append(page.evaluate("window.laps"))
        return laps
