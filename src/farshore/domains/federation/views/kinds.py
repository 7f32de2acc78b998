"""A FederatedLearning as users see it."""

from collections.abc import Iterator
from typing import IO

from farshore.domains.federation.api.learning import (
    LEARNING,
    FederatedLearning,
    Health,
    Phase,
    Round,
    Site,
)
from farshore.domains.federation.plans.children import Children, owner_uid
from farshore.domains.federation.plans.flower.base import DRIVER, driver_name
from farshore.domains.federation.plans.spec import check
from farshore.domains.federation.views.models import copy_model, keep_model, saved_model
from farshore.kube.client import Client
from farshore.kube.kinds import JOB
from farshore.kube.objects import Key
from farshore.kube.pods import POD, Pod
from farshore.kube.security import POD_SECURITY, asks_restricted, is_refusal
from farshore.models.claims import PUBLISH_FAILED
from farshore.runtime.cluster import Cluster
from farshore.runtime.lookups import last_warning, look_up
from farshore.runtime.progress import Named, PodLog, Runnable, State, Step, Why

_STATES = {
    Phase.RUNNING: State.RUNNING,
    Phase.COMPLETED: State.SUCCEEDED,
    Phase.FAILED: State.FAILED,
}
_SITE_STATES = {
    Health.READY: State.RUNNING,
    Health.SUCCEEDED: State.SUCCEEDED,
    Health.RELEASED: State.SUCCEEDED,
    Health.FAILED: State.FAILED,
}
_ROUNDS_SHOWN = 10

_LOG = "See `farshore logs fl/NAME -s server`. An edit of the spec starts it again."
_SITE = "If that lasts, see the pods in that site's namespace, with its own kubeconfig."
_ADVICE = {
    "NoQuorum": "Add sites, loosen spec.client.placement, or lower minAvailableClients.",
    "NoOCM": "Install Open Cluster Management, or use site Secrets with spec.client.via: Direct.",
    "NotTrusted": "Do without that setting, or ask an administrator for the flag.",
    "Clearing": "If that lasts, see what holds them. They are given up after 5 minutes.",
    "EarlierRun": "If that lasts, see what holds that object, or delete it.",
    "ServerLost": "An edit of the spec starts it again, from the first round.",
    "ClientEnded": "If that lasts, see that client's log: it left before the last round.",
    "NoAddress": "Give the listener an ip, or another type.",
    "FeatureGate": "No action is needed. It continues automatically.",
    "NameTaken": "Delete what holds the name, or give this resource another.",
    "ServerNotReady": "If that lasts, see `kubectl describe` of the server's pod.",
    "Submitting": "If that lasts, see `farshore logs fl/NAME -s server`.",
    "Flower": "If that lasts, check that the SuperLink runs, and its nodes are connected.",
    "SiteNotReady": _SITE,
    "ClientFailed": "Fix the client or its data. An edit of the spec starts it again.",
    "SiteUnreachable": "Bring the site back, or correct the kubeconfig in its Secret.",
    "DeadlineExceeded": "Fix that, or raise spec.progressDeadlineSeconds. An edit starts it again.",
    "BadApp": "Correct the app or the field. An edit of the spec starts it again.",
    "NoModel": "Have the ServerApp write its model to the path in FLOWER_MODEL_OUTPUT_PATH.",
    "NoResults": "Fix the ClientApp or its data. An edit of the spec starts it again.",
}


def _describe(learning: FederatedLearning, cluster: Cluster) -> Step:
    status, run = learning.status, learning.status.run
    # The result of an earlier spec says nothing about this one.
    is_stale = status.phase is Phase.FAILED and status.layout is not None and learning.edited
    if is_stale or not status.message:
        return Step(learning.name, State.WAITING, "Submitted", facts={"Progress": ""})
    state = _STATES.get(status.phase, State.WAITING)
    progress = f"round {run.round}" if run and run.round else ""
    if progress and learning.spec.server.rounds:
        progress += f"/{learning.spec.server.rounds}"
    blocked, published = status.condition("Blocked"), status.condition("Published")
    detail = f"run {run.id}" if state is State.RUNNING and run and not blocked else status.message
    if published:
        blocked, detail = published, f"{detail}. {published.message}"
    is_due = learning.spec.publish and not learning.edited and status.phase is Phase.COMPLETED
    if (is_due or published) and not status.holds("Published"):
        has_failed = published and published.reason == PUBLISH_FAILED
        state = State.FAILED if has_failed else State.WAITING
    return Step(
        learning.name,
        state,
        status.phase,
        detail,
        blocker=blocked.blocker if blocked else None,
        steps=[
            *map(_server_step, _server_pods(learning, cluster)[-1:]),
            *map(_site_step, status.sites),
            *_round_steps(learning, state),
        ],
        summary=f"`farshore model get {learning.name}` saves the model." if status.model else "",
        facts={"Progress": progress},
        rounds=[_figures(each) for each in (run.rounds if run else ())],
    )


def _server_pods(learning: FederatedLearning, cluster: Cluster) -> list[Pod]:
    pods = cluster.cache(POD).index(owner_uid)[learning.uid]
    hub = Children(learning, [(POD, pod) for pod in pods if pod.namespace == learning.namespace])
    return hub.pods_of(driver_name(learning.name)) or hub.pods_of(f"{learning.name}-server")


def _server_step(pod: Pod) -> Step:
    main = pod.container(DRIVER) or pod.container("openfl-server")
    has_log = main and (main.state.running or main.state.terminated)
    states = {"Running": State.RUNNING, "Succeeded": State.SUCCEEDED, "Failed": State.FAILED}
    return Step(
        "server",
        states.get(pod.phase, State.WAITING),
        pod.phase,
        log=PodLog(pod.key, main.name, pod.uid) if main and has_log else None,
        about=Named(POD.name, pod.name),
    )


def _site_step(site: Site) -> Step:
    health = site.health or Health.PENDING
    return Step(site.name, _SITE_STATES.get(health, State.WAITING), health, site.message)


def _round_steps(learning: FederatedLearning, state: State) -> Iterator[Step]:
    if (run := learning.status.run) is None:
        return
    for each in run.rounds[-_ROUNDS_SHOWN:]:
        end = (State.FAILED, "Failed") if each.results == 0 else (State.SUCCEEDED, "Completed")
        yield Step(f"round {each.round}", *end, _round_summary(each))
    if state is State.RUNNING and run.round > max((each.round for each in run.rounds), default=0):
        yield Step(f"round {run.round}", state, "Running")


def _round_summary(record: Round) -> str:
    counts = [] if record.results is None else [f"{record.results} trained"]
    counts += [f"{record.failures} failed"] if record.failures else []
    metrics = record.server or record.evaluate or record.train
    return ", ".join([*counts, *(f"{name} {value:.4g}" for name, value in metrics.items())])


def _figures(record: Round) -> dict[str, float]:
    """Pick loss and accuracy by the names that Flower's templates use, with any prefix."""

    def find(metrics: dict[str, float], *endings: str) -> float | None:
        return next((value for name, value in metrics.items() if name.endswith(endings)), None)

    judged = record.server or record.evaluate
    figures = {
        "round": record.round,
        "loss": find(judged, "loss"),
        "accuracy": find(judged, "accuracy", "acc"),
        "trainLoss": find(record.train, "loss"),
    }
    return {name: value for name, value in figures.items() if value is not None}


async def _explain(learning: FederatedLearning, cluster: Cluster) -> Why:
    step, status = _describe(learning, cluster), learning.status
    released = status.condition("Released")
    if released and not status.released and (learning.deleting or learning.edited):
        return Why([step], released.message, _ADVICE["Clearing"])
    if released and not status.released and status.phase is Phase.COMPLETED:
        return Why([step], released.message, "If that lasts, see what holds them.")
    if (published := status.condition("Published")) and not status.holds("Published"):
        return Why.of(step.blocked_by(published.blocker, _ADVICE))
    if status.phase is Phase.START:
        return Why([step], "Its phase was set to Start", "Set status.phase to Waiting.")
    found = status.condition("Completed" if step.state is State.FAILED else "Blocked")
    if found is None:
        return Why([step], step.detail if step.state is State.FAILED else "")
    advice = step.blocked_by(found.blocker, _ADVICE, _LOG).advice.replace("NAME", learning.name)
    pods = _server_pods(learning, cluster)[-1:]
    cause = ("" if pods else await _server_refusal(learning, cluster.client)) or found.message
    if is_refusal(cause) and not asks_restricted(learning):
        advice = f"Create it again with the annotation {POD_SECURITY}: restricted."
    # A volume that can't be mounted shows in no status.
    if pods and pods[0].creating_since and (warning := await last_warning(cluster.client, pods[0])):
        return Why([step, _server_step(pods[0])], f"{pods[0].name}: {warning}", advice)
    culprits = [each for each in step.steps if found.subject and each.name == found.subject.name]
    return Why([step, *culprits[:1]], cause, advice)


async def _server_refusal(learning: FederatedLearning, client: Client) -> str:
    """Return why the server's Job can create no pod, which a Job says only in Events."""
    for name in driver_name(learning.name), f"{learning.name}-server":
        if job := await look_up(client, JOB, Key(learning.namespace, name)):
            warning = await last_warning(client, job)
            return warning if warning.startswith("Error creating") else ""
    return ""


async def _copy_model(learning: FederatedLearning, client: Client, into: IO[bytes]) -> str:
    await copy_model(client, learning, into)
    return saved_model(learning).file


LEARNING_VIEW = Runnable(
    LEARNING,
    _describe,
    [POD],
    explain=_explain,
    check=check,
    copy_model=_copy_model,
    keep_model=keep_model,
)
