"""Pictures, and the report in a real browser."""

import json
import shutil
from xml.etree import ElementTree

import kemeny as km
import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver.support.select import Select

LABELS = ["<script>alert(1)</script>", 'a"b&c', "晴れのち曇り"]
CHAIN = km.Chain([[0.2, 0.8, 0], [0.1, 0.6, 0.3], [0.5, 0, 0.5]], LABELS)


@pytest.mark.parametrize(
    "subject",
    [
        CHAIN,
        CHAIN.analyze(),
        CHAIN.hit(LABELS[2], start=LABELS[0], horizon=9),
        CHAIN.mixing(),
        CHAIN.couple(*LABELS[:2]),
        CHAIN.simulate(99, start=LABELS[0], summary=True),
        km.Chain([[1]]).analyze(),
        km.fit([LABELS * 3]),
        km.sample.margins(np.eye(4)),
        km.sample.hard_core((4, 4)),
        km.branching("poisson:2", generations=5, paths=3),
        km.price(spot=1, steps=3, sigma=0.1),
    ],
)
def test_pictures_are_well_formed(subject):
    picture = subject.plot()
    assert not [part for part in ElementTree.fromstring(picture).iter() if "script" in part.tag]
    assert '"NaN' not in picture


@pytest.fixture
def browser():
    if not shutil.which("chromedriver"):
        pytest.skip("needs Chromium and its driver")
    options = webdriver.ChromeOptions()
    for flag in ["headless", "no-sandbox", "disable-gpu", "disable-background-networking", "disable-component-update"]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
        yield browser


COLLISIONS = """
const whole = document.querySelector("svg").getBoundingClientRect();
const texts = [...document.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
const overlap = (a, b) =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 &&
  Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 5;
const isCut = (box) => box.left < whole.left || box.right > whole.right || box.bottom > whole.bottom;
const isCovered = (box, rank) => texts.slice(0, rank).some(([, other]) => overlap(box, other));
return texts.filter(([text, box], rank) => text && (isCut(box) || isCovered(box, rank)));
"""


@pytest.mark.parametrize("size", [2, 8, 64])
def test_no_text_is_cut_off_or_covered(browser, tmp_path, size):
    names = ["WWWW MMMM " * 4, "Überwiegend bewölkt am Nachmittag", "ПАССАЖИРСКИЙ ПОЕЗД", "晴れのち曇り一時雨" * 3]
    fit = km.fit([f"{names[state % 4]} {state}" for state in np.random.default_rng(1).integers(size, size=50 * size)])
    for subject in (fit, fit.chain.simulate(99, start=fit.states[0], summary=True, seed=1)):
        subject.plot(path := tmp_path / "picture.svg")
        browser.get(path.as_uri())
        assert browser.execute_script(COLLISIONS) == []


def test_the_report_works_alone_and_keeps_labels_as_text(browser, tmp_path):
    CHAIN.analyze().report(path := tmp_path / "report.html")
    browser.get(path.as_uri())
    Select(browser.find_element("tag name", "select")).select_by_index(1)
    titles = [title.text for title in browser.find_elements("css selector", ".title") if title.is_displayed()]
    assert titles[-1] == f"Forecast from {LABELS[1]}"
    browser.find_elements("tag name", "th")[1].click()
    assert [cell.text for cell in browser.find_elements("css selector", "td:first-child")] == [
        LABELS[i] for i in (0, 2, 1)
    ]
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    assert not [url for url in asked if url.startswith(("http", "ws"))]
