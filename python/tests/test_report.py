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


@pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium and its driver")
def test_the_report_works_alone_and_keeps_labels_as_text(tmp_path):
    CHAIN.analyze().report(path := tmp_path / "report.html")
    options = webdriver.ChromeOptions()
    for flag in ["headless", "no-sandbox", "disable-gpu", "disable-background-networking", "disable-component-update"]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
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
        asked = {
            event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"
        }
        assert not [url for url in asked if url.startswith(("http", "ws"))]
