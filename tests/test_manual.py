"""That the manual is true to the code. Its quick starts run in tests/e2e and tests/frameworks."""

import re

import numpy as np
import pytest

import farshore
from farshore.client import reference
from farshore.ml import aggregation
from tests.support.manual import ROOT, block

PAGES = [ROOT / "README.md", *ROOT.glob("examples/*/*.md"), *sorted((ROOT / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def test_the_field_reference_is_that_of_the_models():
    written = {page.name: page.read_text() for page in (ROOT / "docs/reference").iterdir()}
    assert written == reference.pages(), "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_public_name_is_described():
    text = (ROOT / "docs/python.md").read_text()
    members = [name for each in (farshore.Session, farshore.Run) for name in vars(each)]
    public = [name for name in (*farshore.__all__, *members) if not name.startswith("_")]
    assert [name for name in public if f"`{name}" not in text] == []


def test_the_example_of_a_new_rule_works():
    names = dict(vars(aggregation))
    exec(block("docs/extending.md", "An aggregation rule", "python"), names)
    model, _ = names["Damped"]().aggregate(np.zeros(1), [(np.array([4.0]), 1)], {})
    assert model.tolist() == [2.0]
