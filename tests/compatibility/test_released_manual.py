"""Programs that follow the last release's manual still work, after the changelog's steps.

`released_manual/examples.txt` holds that manual's examples. At a release, write it again with
`python -m tests.support.manual`, and empty `STEPS`. Never edit it otherwise.
"""

import re
from pathlib import Path

import pytest

from tests.support.manual import ROOT, examples_in, run_example, todays_examples

# The page, the old text, the new text, and the heading in CHANGELOG.md that demands the change.
STEPS = [
    ("feed", "/v1/feeds/cage", "/v2/feeds/cage", "One cage feed"),
    (
        "people",
        "for id in adm1 adm2; do pitledger user add $id --role admin; done\n"
        "pitledger user add clk1 --role clerk\n",
        "pitledger user add clk1 --role clerk\n"
        "for id in adm1 adm2; do pitledger user add $id --role admin; done\n",
        "Dual control is on by default",
    ),
    ("people", "approve 13 ", "approve 14 ", "Each import is an event, and can be taken back"),
]

_FROZEN = (Path(__file__).with_name("released_manual") / "examples.txt").read_text("utf-8")
PAGES = dict(re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", _FROZEN, re.DOTALL | re.MULTILINE))


def upgraded(page):
    text = PAGES[page]
    for step_page, old, new, _ in STEPS:
        if step_page == page:
            assert old in text, f"the released page {page} has no {old!r}"
            text = text.replace(old, new)
    return examples_in(text)


def test_each_step_changes_a_released_page_and_is_in_the_changelog():
    headings = re.findall("^#+ (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)
    for page, _, _, heading in STEPS:
        assert upgraded(page) != examples_in(PAGES[page])
        assert heading in headings, f"CHANGELOG.md has no heading {heading!r}"


@pytest.mark.parametrize(
    ("page", "number"),
    [(page, number) for page in PAGES for number in range(len(examples_in(PAGES[page])))],
)
def test_a_released_example_runs(page, number, request):
    language, code = upgraded(page)[number]
    # tests/test_docs.py runs those that today's manual still has, word for word.
    if (language, code) not in todays_examples().get(page, []):
        run_example(page, number, code, request)
