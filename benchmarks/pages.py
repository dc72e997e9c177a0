"""Filling the manual's pages from the raw results.

A page shows a benchmark's tables between `<!-- benchmark: NAME SECTION -->` and `<!-- end -->`.
"""

import json
import re

from .data import ROOT
from .report import markdown

PAGES = sorted((ROOT / "docs").glob("*.md"))
_SHOWN = re.compile(r"<!-- benchmark: (.+?) -->\n.*?<!-- end -->", re.S)


def results_path(command):
    return ROOT / "docs" / "results" / f"{re.sub('[ -]+', '-', command)}.json"


def commands():
    return [command for page in PAGES for command in _SHOWN.findall(page.read_text("utf-8"))]


def filled(page):
    def tables(shown):
        if not (path := results_path(shown[1])).exists():
            return shown[0]
        found = (markdown(**table) for table in json.loads(path.read_text("utf-8"))["tables"])
        return "\n".join([f"<!-- benchmark: {shown[1]} -->", *found, "<!-- end -->"])

    return _SHOWN.sub(tables, page.read_text("utf-8"))
