import pytest

from farshore.domains.edge.learning.group import CURRENT, LEGACY
from tests.support.upstream import narrower_than, needs_upstream, upstream_manifests

pytestmark = needs_upstream


GENERATIONS = {"crds": CURRENT, "crds-2026-05": LEGACY, "crds-2026-04": LEGACY}


@pytest.mark.parametrize("folder", GENERATIONS)
@pytest.mark.parametrize("index", range(len(CURRENT.definitions)))
def test_our_crd_takes_all_that_upstreams_does(folder, index):
    definition = GENERATIONS[folder].definitions[index]
    (theirs,) = upstream_manifests(f"propeller/{folder}/*_{definition.kind.plural}.yaml")
    ours = definition.manifest()
    assert ours["metadata"]["name"] == theirs["metadata"]["name"]
    assert ours["spec"]["names"] == theirs["spec"]["names"]

    (their_version,) = theirs["spec"]["versions"]
    (our_version,) = [v for v in ours["spec"]["versions"] if v["name"] == their_version["name"]]
    columns = their_version["additionalPrinterColumns"]
    assert all(column in our_version["additionalPrinterColumns"] for column in columns)
    schemas = (each["schema"]["openAPIV3Schema"] for each in (their_version, our_version))
    # A job without a spec could never have run, and only operators write phases.
    narrower = {each for each in narrower_than(*schemas) if not each.startswith(".status.phase ad")}
    assert narrower <= {" requires ['spec']"}


async def test_upstreams_samples_are_accepted_and_readable(kube):
    kinds = {definition.kind.name: definition.kind for definition in CURRENT.definitions}
    samples = [each for each in upstream_manifests("propeller/samples/*") if each["kind"] in kinds]
    assert len(samples) == 14
    for sample in samples:
        name = sample["metadata"]["name"]
        assert (await kube.create(kinds[sample["kind"]], name, spec=sample["spec"])).name == name
