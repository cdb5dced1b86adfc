"""A real headless Chromium, and what the dashboard's tests do with it."""

import json
import os
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harness import Json, wait_for
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server"
)

# What a chart was given to draw, and whether that left any colour on its canvas.
READ_CHART = """
const chart = arguments[0].querySelector("maitre-plot").chart;
const pixels = chart.ctx.getImageData(0, 0, chart.canvas.width, chart.canvas.height).data;
let coloured = false;
for (let i = 0; i < pixels.length && !coloured; i += 4)
  coloured = pixels[i + 3] > 0 && Math.abs(pixels[i] - pixels[i + 1]) > 50;
const series = chart.data.datasets.map(({label, data}) => [label, data]);
return {coloured, rows: chart.data.labels, series};
"""


class Browser:
    """One tab. Files that it saves go to `downloads`."""

    def __init__(self, downloads: Path):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        self.downloads = downloads
        self.driver = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options
        )
        self.resize(1280)

    def resize(self, width: int, height: int = 900) -> None:
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def prefer(self, scheme: str) -> None:
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def script(self, source: str, *arguments: object) -> Any:
        return self.driver.execute_script(source, *arguments)

    def open(self, url: str) -> None:
        """Goes to a page, and waits until it is whole."""
        self.script("document.querySelector('main')?.replaceChildren()")
        if url == self.driver.current_url:
            self.driver.refresh()
        else:
            self.driver.get(url)
        self.find("h1")
        self.text()

    def text(self) -> str:
        """What the page shows, once nothing in it is waiting for the server."""
        source = "return !document.querySelector('[aria-busy]') && document.body.innerText"
        return wait_for(lambda: self.script(source))

    def wait_for_text(self, text: str) -> None:
        wait_for(lambda: text in self.text())

    def all(self, selector: str) -> list[WebElement]:
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> list[str]:
        source = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.script(source, selector)

    def find(self, selector: str) -> WebElement:
        return wait_for(lambda: self.all(selector))[0]

    def _find_by(self, xpath: str, within: WebElement | None = None) -> WebElement:
        return wait_for(lambda: (within or self.driver).find_elements(By.XPATH, xpath))[0]

    def press(self, label: str) -> None:
        """Clicks the first button, link or disclosure whose text starts so."""
        kinds = "self::button or self::a or self::summary"
        self._find_by(f'//*[{kinds}][starts-with(., "{label}")]').click()

    def field(self, label: str, within: WebElement | None = None) -> WebElement:
        kinds = "self::input or self::select or self::textarea"
        return self._find_by(f'.//label[span[starts-with(., "{label}")]]/*[{kinds}]', within)

    def choose(self, label: str, option: str, within: WebElement | None = None) -> None:
        Select(self.field(label, within)).select_by_visible_text(option)

    def figure(self, title: str) -> WebElement:
        return self._find_by(f'//figure[figcaption/h2 = "{title}"]')

    def _chart(self, title: str) -> Json:
        chart = self.script(READ_CHART, self.figure(title))
        assert chart["coloured"], f"{title} is blank"
        return chart

    def bars(self, title: str) -> dict[str, dict[str, float]]:
        """A bar chart's values, by series and row."""
        chart = self._chart(title)
        return {
            name: {row: values[i] for i, row in enumerate(chart["rows"]) if values[i] is not None}
            for name, values in chart["series"]
        }

    def lines(self, title: str) -> dict[str, list[tuple[float, float]]]:
        """A line chart's points, by line."""
        series = self._chart(title)["series"]
        return {name: [(point["x"], point["y"]) for point in points] for name, points in series}

    def complaints(self) -> list[str]:
        """The console's errors and warnings since the last call."""
        log = self.driver.get_log("browser")
        return [entry["message"] for entry in log if entry["level"] in ("SEVERE", "WARNING")]

    def origins(self) -> set[str]:
        """Where pages have sent requests since the last call."""
        events = [
            json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")
        ]
        urls = [
            urlsplit(event["params"]["request"]["url"])
            for event in events
            if event["method"] == "Network.requestWillBeSent"
        ]
        return {
            f"{url.scheme}://{url.netloc}" for url in urls if url.scheme not in ("data", "blob")
        }
