"""What real helm makes of the chart, beside what `farshore manifests` prints."""

import json
import re
import subprocess

import pytest
import yaml

from farshore import __version__
from farshore.domains import DEFAULT_NAMES, NAMES, load_domains
from farshore.install.chart import generated_files
from tests.support.command import farshore
from tests.support.tools import CHART, HELM, require_program, run

SAME = {
    "the defaults": ([], []),
    "everything": (
        [
            *(f"domains.{domain.name}=true" for domain in load_domains()),
            *(f"options.{each.name}=true" for domain in load_domains() for each in domain.options),
            *("replicas=2", "payloads.s3=s3://b/p", "envSecret=aws", "metrics.secure=true"),
            "extraArgs={--log-level=debug}",
        ],
        [
            f"--enable={','.join(NAMES)}",
            *(f"--with={each.name}" for domain in load_domains() for each in domain.options),
            *("--replicas=2", "--s3=s3://b/p", "--secret=aws", "--secure-metrics"),
            *("--", "--log-level=debug"),
        ],
    ),
    "one namespace": (
        [
            *(f"domains.{domain.name}=true" for domain in load_domains()),
            *("watchNamespace=team", "replicas=3", "payloads.accessMode=ReadWriteMany"),
        ],
        [
            f"--enable={','.join(NAMES)}",
            *("--watch-namespace=team", "--replicas=3", "--shared-volume"),
        ],
    ),
}


async def template(*settings, check=True):
    values = [f"--set={each}" for each in settings]
    return await run(HELM, "template", "farshore", CHART, "-n", "ops", *values, check=check)


class Loader(yaml.CSafeLoader):
    """Helm writes 1e-12, which is a number to Kubernetes and text to PyYAML."""


Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"\de-\d+$"), "123456789")


def by_name(text):
    """With each role's rules as a set of single rights, and without what only helm reads."""
    found = {}
    for each in filter(None, yaml.load_all(text, Loader)):
        metadata = each["metadata"]
        metadata.pop("annotations", None)
        if "rules" in each:
            each["rules"] = {
                (group, resource, verb)
                for rule in each["rules"]
                for group in rule.get("apiGroups", [None])
                for resource in rule.get("resources") or rule["nonResourceURLs"]
                for verb in rule["verbs"]
            }
        found[each["kind"], metadata.get("namespace"), metadata["name"]] = each
    return found


def test_the_generated_files_follow_the_declarations():
    files = generated_files(CHART)
    present = {str(path.relative_to(CHART)) for path in CHART.glob("generated/**/*.yaml")}
    stale = [name for name in present | set(files) if _read(CHART / name) != files.get(name)]
    assert stale == [], "run `make chart`"
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert chart["version"] == chart["appVersion"] == __version__
    switches = yaml.safe_load((CHART / "values.yaml").read_text())["domains"]
    assert switches == {domain.name: domain.name in DEFAULT_NAMES for domain in load_domains()}


def _read(path):
    return path.read_text() if path.exists() else None


@pytest.mark.parametrize(("settings", "flags"), SAME.values(), ids=SAME)
async def test_helm_and_manifests_give_the_same_objects(settings, flags):
    printed = by_name((await farshore("manifests", "-n", "ops", *flags)).out)
    del printed["Namespace", None, "ops"]
    assert by_name((await template(*settings)).out) == printed


async def test_the_payload_endpoint_can_be_given_a_certificate():
    text = (await template("payloads.certSecret=mine")).out
    assert "--payload-url=https://farshore-payloads." in text
    assert "--payload-cert-path=/tls/payloads" in text
    assert '{name: payloads-tls, secret: {secretName: "mine"}}' in text


async def test_an_installation_has_only_the_rights_that_it_asks_for():
    found = by_name((await template("domains.platform=true", "watchNamespace=team")).out)
    everywhere = found["ClusterRole", None, "farshore-ops"]["rules"]
    assert not {resource for _, resource, _ in everywhere} & {"pods", "secrets", "tasks"}
    resources = {resource for _, resource, _ in found["Role", "team", "farshore-ops"]["rules"]}
    assert not resources & {"*", "pods/exec", "mpijobs", "machines"}
    assert ("CustomResourceDefinition", None, "mpijobs.kubeflow.org") not in found
    (container,) = found["Deployment", "ops", "farshore"]["spec"]["template"]["spec"]["containers"]
    assert "--default-service-account=default" in container["args"]
    for role, may in {"view": False, "edit": False, "admin": True}.items():
        rules = found["ClusterRole", None, f"farshore-ops-{role}"]["rules"]
        assert (("kfdef.apps.kubeflow.org", "kfdefs", "create") in rules) == may
        assert (("kubeflow.org", "tfjobs", "create") in rules) == (role != "view")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["replicas=2"], "several replicas need one payload store"),
        (["replica=2"], "'replica' not allowed"),
        (["domains.egde=true"], "'egde' not allowed"),
        ([f"domains.{each.name}=false" for each in load_domains()], "at least one of domains"),
        (["extraArgs={--api-key=hunter2}"], "name that in broker.secret"),
        (["mosquitto.enabled=true", "broker.address=tcp://b:1883"], "not both"),
        (["mosquitto.externalAddress=mqtts://b"], "must be HOST or HOST:PORT"),
    ],
)
async def test_helm_refuses_what_could_not_work(settings, cause):
    done = await template(*settings, check=False)
    assert done.code == 1
    assert cause in done.err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--replicas=2"], "several replicas need one payload store"),
        (["--", "--api-key=hunter2"], "name that with --secret"),
        (["--", "--mqtt-adress=x"], "--mqtt-address"),
        (["-n", "Ops"], "'Ops' cannot name a namespace"),
    ],
)
async def test_manifests_refuses_what_could_not_work(flags, cause):
    done = await farshore("manifests", *flags)
    assert (bool(done.code), done.out) == (True, "")
    assert cause in done.err


async def test_the_alerts_fire_in_prometheus(tmp_path):
    promtool = require_program("promtool", "prometheus")
    settings = ("metrics.alerts=true", "metrics.serviceMonitor=true", "metrics.secure=true")
    rules = by_name((await template(*settings)).out)["PrometheusRule", "ops", "farshore"]["spec"]
    (tmp_path / "rules.json").write_text(json.dumps(rules))
    troubles = {
        'up{job="farshore"}': 0,
        'leader_election_master_status{job="farshore",name="a"}': 0,
        'farshore_conditions{kind="Task",reason="BrokerUnavailable"}': 3,
        'farshore_objects{kind="Proplet",phase="Offline"}': 2,
        'farshore_objects{kind="Proplet",phase="Running"}': 1,
        'farshore_conditions{kind="TFJob",type="Blocked",status="True"}': 1,
        'mapi_machinehealthcheck_short_circuit{job="farshore"}': 1,
    }
    series = [{"series": name, "values": f"{value}+0x60"} for name, value in troubles.items()]
    errors = 'controller_runtime_reconcile_errors_total{job="farshore"}'
    firing = {
        "expr": 'count(ALERTS{alertstate="firing"})',
        "eval_time": "45m",
        "exp_samples": [{"value": len(rules["groups"][0]["rules"])}],
    }
    case = {
        "interval": "1m",
        "input_series": [*series, {"series": errors, "values": "0+1x60"}],
        "promql_expr_test": [firing],
    }
    (tmp_path / "test.json").write_text(json.dumps({"rule_files": ["rules.json"], "tests": [case]}))
    subprocess.run([promtool, "test", "rules", tmp_path / "test.json"], check=True)


async def test_the_chart_neither_stops_kueue_nor_replaces_jobsets_crd():
    async def render(stand_in, *served):
        flags = ["--set=options.trainJobs=true", f"--set=crds.jobSetStandIn={stand_in}"]
        flags += [f"--api-versions={each}" for each in ("kueue.x-k8s.io/v1beta2", *served)]
        return await run(HELM, "template", "farshore", CHART, *flags, check=False)

    name = "name: jobsets.jobset.x-k8s.io"
    assert "set crds.jobSetStandIn=true" in (await render("false")).err
    assert name in (await render("true")).out
    done = await render("true", "jobset.x-k8s.io/v1alpha2")
    assert (done.code, name in done.out) == (0, False)
    assert name not in (await farshore("crds", "training")).out
