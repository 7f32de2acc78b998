"""That the manual is true to the code. Its quick starts run in tests/e2e and tests/frameworks."""

import re
from hashlib import sha256
from importlib import import_module

import numpy as np
import pytest

import farshore
from farshore.client import reference
from farshore.kube.config_maps import CONFIG_MAP
from farshore.kube.kinds import CRD
from farshore.ml import aggregation
from farshore.runtime.cluster import Cluster, spawning
from farshore.runtime.progress import trace
from farshore.runtime.reconciler import Reconciler
from tests.support.manual import ROOT, block
from tests.support.waiting import eventually

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("examples/*/*.md"), *sorted((ROOT / "docs").rglob("*.md"))]
TESTING = ROOT / "docs/testing.md"


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def test_the_field_reference_is_that_of_the_models():
    written = {page.name: page.read_text() for page in (ROOT / "docs/reference").glob("*.md")}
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


def test_the_example_of_a_new_strategy_works():
    names = dict(vars(aggregation))
    exec(block("docs/extending.md", "An aggregation strategy", "python"), names)
    model, _ = names["Damped"]().aggregate(np.zeros(1), [(np.array([4.0]), 1)], {})
    assert model.tolist() == [2.0]


def test_the_files_that_the_docs_name_exist():
    roots = [ROOT, ROOT / "src/farshore", ROOT / "src/farshore/domains/edge"]
    pages = [ROOT / "docs" / name for name in ("architecture.md", "extending.md")]
    paths = [path for page in pages for path in re.findall(r"`(\w+/[\w/]+\.py)`", prose(page))]
    paths += [f"tests/{each}.py" for each in re.findall(r"`([\w/]+/test_\w+)`", prose(TESTING))]
    assert len(paths) > 50
    assert [path for path in paths if not any((root / path).exists() for root in roots)] == []


async def test_the_example_of_a_controller_works(kube, tmp_path, monkeypatch):
    source = block("docs/architecture.md", "Adding a controller", "python")
    (tmp_path / "checksums.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    example = import_module("checksums")
    kind, domain = example.CHECKSUM, example.DOMAIN
    await kube.client.apply(CRD, domain.definitions[0].manifest())
    await eventually(lambda: kube.client.discover(kind.api_version, kind.name))

    async with spawning() as spawn:
        cluster = Cluster(kube.client, spawn, kube.namespace)
        spawn(Reconciler(cluster, *domain.start(cluster, domain.settings())).run())
        await kube.create(kind, "a", spec={"configMap": "data"})
        blocked = await kube.until(kind, "a", lambda each: each.status.holds("Blocked"))
        assert trace(example.describe(blocked, cluster)).advice == "Create that ConfigMap."
        await kube.create(CONFIG_MAP, "data", data={"a": "b"})
        done = await kube.until(kind, "a", lambda each: each.status.digest)
        await kube.patch(kind, "a", {"spec": {"configMap": ""}})
        await kube.until_reason(kind, "a", "Blocked", "InvalidSpec")
    assert (done.status.digest, done.status.conditions) == (sha256(b"[('a', 'b')]").hexdigest(), ())
