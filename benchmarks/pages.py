"""Filling the manual's pages from the raw results.

A page shows a benchmark's tables between `<!-- benchmark: MODULE FUNCTION -->` and `<!-- end -->`.
"""

import json
import re

from .data import ROOT
from .report import markdown

PAGES = sorted((ROOT / "docs").glob("*.md"))
_SHOWN = re.compile(r"<!-- benchmark: (\w+) (\w+) -->\n.*?<!-- end -->", re.S)


def results_path(module, function):
    return ROOT / "docs" / "results" / f"{module}-{function}.json"


def benchmarks():
    """The module and the function of each."""
    return [names for page in PAGES for names in _SHOWN.findall(page.read_text("utf-8"))]


def filled(page):
    def tables(shown):
        if not (path := results_path(*shown.groups())).exists():
            return shown[0]
        found = (markdown(**table) for table in json.loads(path.read_text("utf-8"))["tables"])
        return "\n".join([shown[0].partition("\n")[0], *found, "<!-- end -->"])

    return _SHOWN.sub(tables, page.read_text("utf-8"))
