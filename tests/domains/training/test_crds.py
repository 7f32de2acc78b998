import gzip

import pytest
import yaml

from farshore.domains.training.domain import DOMAIN
from farshore.domains.training.plans.frameworks import PyTorch
from farshore.kube.errors import Invalid
from tests.support.training import job_spec
from tests.support.upstream import UPSTREAM, narrower_than, needs_upstream


@needs_upstream
@pytest.mark.parametrize("definition", DOMAIN.definitions, ids=lambda each: each.kind.name)
def test_our_crd_takes_all_that_upstreams_does(definition):
    packed = UPSTREAM / f"training/crds/kubeflow.org_{definition.kind.plural}.yaml.gz"
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    theirs, ours = yaml.load(gzip.decompress(packed.read_bytes()), loader), definition.manifest()
    assert ours["metadata"]["name"] == theirs["metadata"]["name"]
    assert ours["spec"]["names"] == theirs["spec"]["names"]

    (their_version,), (our_version,) = theirs["spec"]["versions"], ours["spec"]["versions"]
    for part in "name", "additionalPrinterColumns", "subresources":
        assert our_version[part] == their_version[part]
    schemas = (each["schema"]["openAPIV3Schema"] for each in (their_version, our_version))
    # A job without a spec could never have run.
    assert set(narrower_than(*schemas)) <= {" requires ['spec']"}


async def test_the_server_adds_only_suspend_and_guards_what_may_not_change(kube):
    run = {"schedulingPolicy": {"queue": "a"}}
    await kube.create(PyTorch.kind, "j", spec=job_spec(PyTorch, Master=1, run=run))
    stored = (await kube.raw(PyTorch.kind, "j"))["spec"]
    assert stored == job_spec(PyTorch, Master=1, run=run | {"suspend": False})

    refusals = {
        "queue is immutable": {"schedulingPolicy": {"queue": "b"}},
        "managedBy is immutable": {"managedBy": "kueue.x-k8s.io/multikueue"},
        "managedBy must be": {"managedBy": "someone"},
        "spec.runPolicy.successPolicy": {"successPolicy": "0%"},
        "spec.runPolicy.restartScope": {"restartScope": "All"},
    }
    for cause, change in refusals.items():
        with pytest.raises(Invalid, match=cause):
            await kube.patch(PyTorch.kind, "j", {"spec": {"runPolicy": change}})
