import pytest

from farshore.edge.api.group import CURRENT
from tests.support.upstream import narrower_than, needs_upstream, upstream_manifests

pytestmark = needs_upstream


@pytest.mark.parametrize("definition", CURRENT.definitions, ids=lambda each: each.kind.name)
def test_our_crd_takes_all_that_upstreams_does(definition):
    (theirs,) = upstream_manifests(f"propeller/crds/*_{definition.kind.plural}.yaml")
    ours = definition.manifest()
    assert ours["metadata"]["name"] == theirs["metadata"]["name"]
    assert ours["spec"]["names"] == theirs["spec"]["names"]

    (their_version,), (our_version,) = theirs["spec"]["versions"], ours["spec"]["versions"]
    assert our_version["additionalPrinterColumns"] == their_version["additionalPrinterColumns"]
    schemas = (each["schema"]["openAPIV3Schema"] for each in (their_version, our_version))
    # A job without a spec could never have run.
    assert set(narrower_than(*schemas)) <= {" requires ['spec']"}


async def test_upstreams_samples_are_accepted_and_readable(kube):
    kinds = {definition.kind.name: definition.kind for definition in CURRENT.definitions}
    samples = [each for each in upstream_manifests("propeller/samples/*") if each["kind"] in kinds]
    assert len(samples) >= 13
    for sample in samples:
        name = sample["metadata"]["name"]
        assert (await kube.create(kinds[sample["kind"]], name, spec=sample["spec"])).name == name
