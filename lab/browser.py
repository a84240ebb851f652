"""Headless Chromium, for the page's tests and its screenshot."""

import json
import os
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator, TypeVar

from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver import ChromeOptions
from selenium.webdriver.chromium.remote_connection import ChromiumRemoteConnection
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement

from lab import web
from lab.process import LabError, Process, installed_program, wait_until

T = TypeVar("T")

_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --no-proxy-server --disable-dev-shm-usage --hide-scrollbars
--remote-debugging-pipe""".split()


class Browser:
    """Made by `chromium`. Selectors are CSS."""

    def __init__(self, driver: WebDriver) -> None:
        self.driver = driver

    def open(self, url: str, width: int = 1360, height: int = 900, *, dark: bool = False) -> None:
        """Loads it afresh, even if only the hash differs."""
        self.leave()
        self.resize(width, height)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.devtools("Emulation.setEmulatedMedia", features=[scheme])
        self.driver.get(url)

    def leave(self) -> None:
        self.driver.get("about:blank")

    def resize(self, width: int, height: int) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.devtools("Emulation.setDeviceMetricsOverride", **size)

    def devtools(self, command: str, **parameters: object) -> Any:
        return self.driver.execute("executeCdpCommand", {"cmd": command, "params": parameters})["value"]

    def script(self, source: str, *arguments: object) -> Any:
        return self.driver.execute("w3cExecuteScript", {"script": source, "args": list(arguments)})["value"]

    def texts(self, selector: str) -> list[str]:
        """Of what is visible, with each run of white space as one space."""
        source = """return [...document.querySelectorAll(arguments[0])]
            .filter((found) => found.checkVisibility()).map((found) => found.innerText)"""
        return [" ".join(text.split()) for text in self.script(source, selector)]

    def attributes(self, selector: str, name: str) -> list[str | None]:
        source = """return [...document.querySelectorAll(arguments[0])]
            .map((found) => found.getAttribute(arguments[1]))"""
        return list(self.script(source, selector, name))

    def wait_until(self, condition: Callable[[], T | None], what: str) -> T:
        def attempt() -> T | None:
            try:
                return condition()
            except (NoSuchElementException, StaleElementReferenceException):
                return None

        try:
            return wait_until(attempt, what, pause=0.1)
        except LabError as error:
            raise LabError(f"{error}. The page says: {self.texts('body')[0][:3000]}") from None

    def find(self, selector: str) -> WebElement:
        return self.wait_until(lambda: self.driver.find_element(By.CSS_SELECTOR, selector), selector)

    def click(self, selector: str) -> None:
        self._act_on(selector, lambda element: element.click())

    def send_keys(self, selector: str, *keys: str) -> None:
        self._act_on(selector, lambda element: element.send_keys(*keys))

    def _act_on(self, selector: str, action: Callable[[WebElement], None]) -> None:
        """A refresh can replace the element between finding it and acting on it, so both are tried again."""

        def attempt() -> bool:
            action(self.driver.find_element(By.CSS_SELECTOR, selector))
            return True

        self.wait_until(attempt, selector)

    def wait_for_text(self, selector: str, part: str) -> str:
        """The whole text of the first element that has that part."""
        return self.wait_until(
            lambda: next((text for text in self.texts(selector) if part in text), None),
            f"'{part}' in {selector}",
        )

    def take_complaints(self) -> list[str]:
        """The console's errors and warnings since the last call, which include violations of the CSP."""
        return [entry["message"] for entry in self._take_log("browser")]

    def take_requests(self) -> list[str]:
        """The URLs that were asked for since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self._take_log("performance")]
        return [e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"]

    def _take_log(self, kind: str) -> Any:
        return self.driver.execute("getLog", {"type": kind})["value"]


@contextmanager
def chromium(directory: Path) -> Iterator[Browser]:
    """It is driven through a pipe, so it ends with its driver."""
    options = ChromeOptions()
    options.binary_location = installed_program("chromium")
    # Chromium's sandbox does not start as root.
    options.arguments.extend(
        [*_FLAGS, f"--user-data-dir={directory}/profile"] + ["--no-sandbox"] * (os.geteuid() == 0)
    )
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING", "performance": "ALL"})
    with Process([installed_program("chromedriver"), "--port=0"], directory) as process:
        port = process.wait_for_log(r"started successfully on port (\d+)\.")[1]
        connection = ChromiumRemoteConnection(
            f"http://{web.LOOPBACK}:{port}", "goog", "chrome", ignore_proxy=True
        )
        driver = WebDriver(connection, options=options)
        try:
            yield Browser(driver)
        finally:
            driver.quit()
