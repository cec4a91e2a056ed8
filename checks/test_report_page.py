"""The HTML report, in a real browser."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import RELEASE

HOSTILE = "<img src=x onerror=\"document.title='taken'\"></script>"
# Sorted as text, the times and the sizes would come in other orders.
CALLS = [(9, 2e6, 3), (100, 900, 1), (20, 30e3, 12)]


def record(event, **keys):
    return json.dumps({"v": 1, "event": event, **keys}) + "\n"


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    log = record("machine", cpu="Test", cores=1, f64_gflops=50, memory_gbs=10)
    for n, ns, count in CALLS:
        log += count * record("call", routine="ddot", args={"n": n}, ns=ns, threads=1)
    log += record("call", routine=HOSTILE, ns=5) + record("unfinished", routine=HOSTILE)
    report = [RELEASE / "vitrum", "report", "-", "-o", folder / "report.html"]
    subprocess.run(report, input=log, text=True, check=True)

    driver = Path(shutil.copy(Path(__file__).with_name("sort_tables.html"), folder))
    # Chromium's sandbox does not start as root or in most containers.
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files"]
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    browser = ["chromium", *flags, *offline, f"--user-data-dir={folder}/profile", "--dump-dom"]
    done = subprocess.run(
        [*browser, driver.as_uri()], capture_output=True, text=True, timeout=120, check=True
    )
    return json.loads(html.unescape(re.search('<pre id="seen">(.*?)</pre>', done.stdout)[1]))


def test_the_page_sorts_plots_and_keeps_text_as_text(seen):
    def shapes(column, order):
        return [row[1] for row in seen["sorted"][column][order]]

    assert shapes("time", "descending") == ["9", "20", "100", "-"]
    assert shapes("time", "ascending") == ["-", "100", "20", "9"]
    assert shapes("calls", "descending")[:2] == ["20", "9"]
    # What is not known stays last.
    assert shapes("shape", "ascending") == ["9", "20", "100", "-"]
    assert shapes("shape", "descending") == ["100", "20", "9", "-"]
    assert shapes("GFLOP/s", "ascending") == ["9", "20", "100", "-"]

    plot, circles = seen["plot"], seen["circles"]
    for circle in circles:
        assert plot["left"] < circle["left"] < circle["right"] < plot["right"]
        assert plot["top"] < circle["top"] < circle["bottom"] < plot["bottom"]
    circles.sort(key=lambda circle: circle["top"] + circle["bottom"])
    assert [circle["name"].split(":")[0] for circle in circles] == ["ddot 100", "ddot 20", "ddot 9"]

    assert seen["sorted"]["time"]["ascending"][0][0] == HOSTILE
    assert seen["alerts"] == [f"Unfinished: {HOSTILE} never returned."]
    assert (seen["title"], seen["outside"]) == ("vitrum report: standard input", 0)
