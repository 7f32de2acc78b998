"""A run from its start to its verdict, and what is cleared up after it."""

from dataclasses import replace
from datetime import timedelta

import pytest

from farshore.domains.federation.api.builtin import DEPLOYMENT, JOB
from farshore.domains.federation.api.learning import SavedModel
from farshore.domains.federation.plans.children import Children
from farshore.domains.federation.plans.effects import Put
from farshore.domains.federation.plans.flower.report import Ending, Report
from farshore.domains.federation.plans.release import PATIENCE, plan_deletion
from farshore.domains.federation.plans.sites.direct import CLAIM_PREFIX, DirectSites, SiteState
from farshore.kube.errors import Conflict, Forbidden, Invalid, Unreachable
from farshore.kube.objects import Key, Object
from farshore.kube.pods import POD, Pod
from farshore.runtime.plan import Outcome, Patch
from tests.domains.federation.plans import (
    CLIENT_APP,
    COMPLETE,
    FAILED,
    SERVER_APP,
    UP,
    a_child,
    a_learning,
    made,
    plan,
    runner,
    seeing,
)
from tests.support.federation import (
    DATA_CLAIM,
    openfl_spec,
    shared_spec,
)
from tests.support.plans import NOW, build, described


def test_a_run_is_on_record_before_its_driver_is_made():
    seen = {"hub": [SERVER_APP], "there": [CLIENT_APP]}
    first = plan(a_learning(shared_spec()), **seen)
    assert first.status.run is not None and first.effects == []
    second = plan(a_learning(shared_spec(), run={}), **seen)
    assert described(second.effects) == ["put ConfigMap fl-run", "put Job fl-run"]


def test_an_executor_that_cannot_start_is_named_with_its_site():
    ended = {"name": "superexec", "restartCount": 2, "lastState": {"terminated": {"exitCode": 2}}}
    labels = {"app.kubernetes.io/instance": "fl-clientapp"}
    pod = a_child(POD, Pod, "p", labels, status={"containerStatuses": [ended]})
    there = [runner(DEPLOYMENT, "fl-clientapp", {}, namespace="there"), pod]
    status = plan(a_learning(shared_spec()), hub=[SERVER_APP], there=there).status
    assert (status.phase, status.run) == ("Waiting", None)
    assert status.message == (
        "Waiting for a (the Deployment fl-clientapp has no ready pod: "
        "container superexec exited with code 2)"
    )


@pytest.mark.parametrize(
    ("driver", "report", "phase", "reason"),
    [
        (UP, Report(run_id="7", round=2), "Running", None),
        (UP, None, "Running", None),
        (UP, Report(run_id="7", ending=Ending("Trained", "", True)), "Completed", "Trained"),
        (UP, Report(run_id="7", ending=Ending("NoResults", "")), "Failed", "NoResults"),
        (UP, Report(run_id="8"), "Failed", "RunLost"),
        (FAILED, None, "Failed", "DriverFailed"),
    ],
)
def test_how_a_flower_run_stands(driver, report, phase, reason):
    learning = a_learning(shared_spec(), phase="Running", run={"id": "7"})
    hub = [SERVER_APP, runner(JOB, "fl-run", driver)]
    found = plan(learning, hub=hub, there=[CLIENT_APP], report=report)
    verdict = found.status.condition("Completed")
    assert (found.status.phase, verdict and verdict.reason) == (phase, reason)
    assert (found.status.model is not None) == (phase == "Completed")
    assert not (verdict and found.effects), "the verdict is stored before anything is removed"


def test_an_openfl_server_that_gives_up_fails_the_run():
    status = plan(a_learning(openfl_spec()), hub=[runner(JOB, "fl-server", FAILED)]).status
    assert status.message == "At the hub, the Job fl-server failed: BackoffLimitExceeded"


def test_a_run_that_stays_blocked_fails_at_its_deadline():
    spec, seen = shared_spec(progressDeadlineSeconds=60), {"hub": [SERVER_APP], "trouble": "down"}
    first = plan(a_learning(spec), **seen)
    assert first.wake_at == NOW + timedelta(seconds=60)
    waited = a_learning(spec, conditions=first.status.conditions)
    assert (
        plan(waited, first.wake_at, **seen).status.message
        == "Blocked for 60 s. Cannot reach a (down)"
    )


@pytest.mark.parametrize(
    ("error", "phase"),
    [
        (Conflict(409, ""), "Waiting"),
        (Unreachable(""), "Waiting"),
        (Forbidden(403, "quota"), "Waiting"),
        (Invalid(422, "no"), "Failed"),
    ],
)
def test_only_a_refusal_of_the_content_is_final(error, phase):
    learning = a_learning(shared_spec())
    effect = Put(learning, DEPLOYMENT, DEPLOYMENT.manifest(Key("ns", "fl-serverapp")))
    assert plan(learning, outcomes=[Outcome(effect, error=error)]).status.phase == phase


def test_an_edit_leaves_a_running_run_alone():
    learning = a_learning(
        shared_spec(), metadata={"generation": 2}, phase="Running", run={"id": "7"}
    )
    found = plan(learning, hub=[SERVER_APP, runner(JOB, "fl-run")], there=[CLIENT_APP])
    assert (found.status.phase, found.effects) == ("Running", [])
    assert found.status.condition("SpecApplied").status == "False"


def reserving(learning):
    """The metadata with which a run reserves its model's file on a claim that exists."""
    (patch,) = [each for each in plan(learning).effects if isinstance(each, Patch)]
    return patch.patch["metadata"]


@pytest.mark.parametrize(
    ("spec", "usual", "own"),
    [(shared_spec, "fl.model", "fl-FL.model"), (openfl_spec, "last.pbuf", "fl-FL/last.pbuf")],
)
def test_a_file_that_another_run_has_is_not_chosen(spec, usual, own):
    learning = a_learning(spec(), sites=[], destination=None)
    reserved = {"annotations": dict.fromkeys(reserving(learning)["annotations"], "OTHER")}
    for seen in (
        {"claim": build(Object, "models", metadata=reserved)},
        {"other_models": [SavedModel("models", usual)]},  # An earlier release reserved nothing.
    ):
        assert plan(learning, **seen).status.destination.file == own
        assert not {"Deployment fl-serverapp", "Job fl-server"} & made(learning, **seen).keys()


@pytest.mark.parametrize(
    ("spec", "job", "file"),
    [(shared_spec, "fl-run", "fl.model"), (openfl_spec, "fl-server", "last.pbuf")],
)
def test_the_model_is_reported_where_the_run_wrote_it_whatever_an_edit_says(spec, job, file):
    site = build(Object, "a", metadata={"annotations": {CLAIM_PREFIX + DATA_CLAIM: "1"}})
    learning = a_learning(spec(), sites=[], destination=None)
    sites = replace(seeing(learning).sites, secrets=[site])
    claim = build(Object, "models", metadata=reserving(learning))
    chosen = plan(learning, sites=sites, claim=claim).status
    edited = a_learning(
        spec(server={"storage": {"name": "other", "path": "/models/other.pt"}}),
        metadata={"generation": 2},
        phase="Running",
        run={"id": "7"},
        destination=chosen.destination,
    )
    report = Report(ending=Ending("Trained", "", True))
    model = plan(edited, hub=[runner(JOB, job, COMPLETE)], report=report).status.model
    assert (model.claim, model.file) == ("models", file)


def test_an_openfl_server_that_outlasts_a_client_is_given_a_deadline():
    learning = a_learning(openfl_spec(progressDeadlineSeconds=60), phase="Running")
    there = [runner(JOB, "fl-client", COMPLETE, namespace="there")]
    found = plan(learning, hub=[runner(JOB, "fl-server")], there=there)
    assert found.status.message == "Waiting for the Job fl-server to end, as the client has at a"
    assert found.wake_at == NOW + timedelta(seconds=60)


def test_a_site_that_is_out_of_reach_at_quorum_is_named():
    learning = a_learning(shared_spec(), sites=[])
    site_states = {
        "a": SiteState(Children(learning)),
        "b": SiteState(Children(learning), trouble="down"),
    }
    sites = DirectSites(learning, [build(Object, name) for name in site_states], site_states)
    status = plan(learning, sites=sites).status
    assert [each.name for each in status.sites] == ["a"]
    assert status.condition("SitesLeftOut").message == "b is unreachable: down"


def test_a_failed_driver_is_kept_for_its_log():
    hub, report = [SERVER_APP, runner(JOB, "fl-run")], Report(ending=Ending("RunFailed", ""))
    failed = a_learning(shared_spec(), phase="Failed")
    assert described(plan(failed, hub=hub, report=report).effects) == [
        "remove Deployment fl-serverapp"
    ]
    conditions = plan(failed, hub=hub[1:], report=report).status.conditions
    assert not plan(
        a_learning(shared_spec(), phase="Failed", conditions=conditions), hub=hub[1:]
    ).effects


def test_a_lost_site_holds_up_a_deletion_only_for_a_while():
    learning = a_learning(shared_spec())
    first = plan_deletion(learning, seeing(learning, trouble="down"), NOW)
    assert (first.keep_finalizer, first.wake_at) == (True, NOW + PATIENCE)
    learning = a_learning(shared_spec(), conditions=first.status.conditions)
    last = plan_deletion(learning, seeing(learning, trouble="down"), first.wake_at)
    assert (last.keep_finalizer, last.events[0].message) == (False, "Objects may be left: a (down)")


def refused(effects):
    return [Outcome(each, error=Forbidden(403, "may not")) for each in effects]


def test_a_refused_removal_is_named_and_holds_up_a_deletion_only_for_a_while():
    def deletion(now, outcomes, **status):
        learning = a_learning(shared_spec(), **status)
        return plan_deletion(learning, seeing(learning, there=[CLIENT_APP], outcomes=outcomes), now)

    outcomes = refused(deletion(NOW, []).effects)
    second = deletion(NOW, outcomes)
    assert (
        described(second.effects) == ["remove Deployment fl-clientapp at a"]
        and second.keep_finalizer
    )
    assert "fl-clientapp at a (may not)" in second.status.condition("Released").message
    last = deletion(second.wake_at, outcomes, conditions=second.status.conditions)
    assert not last.keep_finalizer and "fl-clientapp at a (may not)" in last.events[0].message


def test_a_refused_removal_is_named_after_the_end():
    learning = a_learning(shared_spec(), phase="Completed")
    outcomes = refused(plan(learning, there=[CLIENT_APP]).effects)
    found = plan(learning, there=[CLIENT_APP], outcomes=outcomes)
    assert found.effects and "(may not)" in found.status.condition("Released").message


def test_a_new_start_names_what_it_waits_for_and_what_it_gives_up():
    def edited(conditions):
        metadata = {"generation": 2}
        return a_learning(shared_spec(), metadata=metadata, phase="Failed", conditions=conditions)

    seen = {"hub": [a_child(POD, Pod, "on-a-dead-node")], "sites": None}
    released = plan(a_learning(shared_spec(), phase="Failed")).status.conditions
    first = plan(edited(released), **seen)
    assert first.status.released
    assert first.status.condition("Blocked").message == "Still to be cleared: pods at the hub"
    last = plan(edited(first.status.conditions), first.wake_at, **seen)
    assert (last.status.phase, last.status.observed_generation) == ("Waiting", 2)
    assert last.events[0].message == "Objects may be left: pods at the hub"
