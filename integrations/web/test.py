"""Runs the built page in headless Chromium, and judges it from outside: test.py FOLDER.

Animation time is read from the green of each frame's clear colour. It is held against the browser's
frames, as whole periods, since the browser rounds their times to 0.1 ms.
"""

import functools
import http.server
import os
import shutil
import sys
import threading
import time
import unittest

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FOLDER = sys.argv.pop(1)
MS_PER_GREEN = 4000
LOOPS = ["winit", "ticker"]

SPY = """
window.calls = []; window.drawn = []; window.hiddenCount = 0;
const watch = at => { calls.push(at); requestAnimationFrame(watch); };
requestAnimationFrame(watch);
const clearColor = WebGL2RenderingContext.prototype.clearColor;
WebGL2RenderingContext.prototype.clearColor = function (...colour) {
  drawn.push([calls.at(-1), colour[1]]);
  clearColor.apply(this, colour);
};
document.addEventListener("visibilitychange", () => hiddenCount += document.hidden);
"""


class Files(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def median(values):
    return sorted(values)[len(values) // 2]


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Files, directory=FOLDER))
        threading.Thread(target=cls.server.serve_forever, daemon=True).start()
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ["headless", "window-size=720,720", "enable-unsafe-swiftshader", "disable-component-update"]:
            options.add_argument("--" + flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        # The driver's defaults would keep a hidden tab running.
        keep_running = ["disable-backgrounding-occluded-windows", "disable-background-timer-throttling"]
        options.add_experimental_option("excludeSwitches", keep_running)
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)
        cls.browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": SPY})

    def open(self, query):
        self.browser.get(f"http://127.0.0.1:{self.server.server_port}/?{query}")
        time.sleep(3)
        self.browser.execute_script("drawn.length = 0")

    def steps(self):
        """Each frame's step on the screen and in the animation, and the browser's period, in ms."""
        calls, drawn = self.browser.execute_script("return [calls, drawn]")
        gaps = [b - a for a, b in zip(calls[60:], calls[61:]) if b - a < 100]
        period = sum(gaps) / sum(round(gap / median(gaps)) for gap in gaps)
        steps = []
        for (at_a, a), (at_b, b) in zip(drawn, drawn[1:]):
            shown = round((at_b - at_a) / period) * period
            # The colour may have turned at either end.
            ways = [MS_PER_GREEN * green for green in (abs(b - a), a + b, 2 - a - b)]
            steps.append((shown, min(ways, key=lambda way: abs(way - min(shown, 100)))))
        return steps, period

    def test_it_holds_its_rate_and_matches_the_browsers_frames(self):
        for loop, hz in [(loop, hz) for loop in LOOPS for hz in (60, 30)]:
            with self.subTest(loop=loop, hz=hz):
                self.open(f"loop={loop}&hz={hz}")
                time.sleep(5)
                steps, _ = self.steps()
                fps = 1000 * len(steps) / sum(shown for shown, _ in steps)
                error = sum(abs(shown - animated) for shown, animated in steps) / len(steps)
                print(f"{loop} at {hz}: {fps:.2f} fps, {error:.4f} ms of error, '{self.browser.title}'")
                # A busy machine loses frames, so the rate is judged by the usual step.
                self.assertAlmostEqual(1000 / median([shown for shown, _ in steps]), hz, delta=0.1)
                self.assertLessEqual(error, 0.02)
                self.assertAlmostEqual(float(self.browser.title.split()[-2]), hz, delta=hz / 5)
                self.browser.save_screenshot(f"{FOLDER}/{loop}-{hz}.png")

    def test_it_comes_back_from_a_hidden_tab_without_a_leap(self):
        for loop in LOOPS:
            with self.subTest(loop=loop):
                self.open(f"loop={loop}")
                page = self.browser.current_window_handle
                self.browser.switch_to.new_window("tab")
                time.sleep(2)
                self.browser.close()
                self.browser.switch_to.window(page)
                time.sleep(1)
                steps, period = self.steps()
                away, animated = max(steps)
                print(f"{loop}: after {away:.0f} ms hidden, the delta is {animated:.2f} ms")
                self.assertEqual(self.browser.execute_script("return hiddenCount"), 1)
                self.assertGreater(away, 1500)
                self.assertAlmostEqual(animated, period, delta=1)


unittest.main()
