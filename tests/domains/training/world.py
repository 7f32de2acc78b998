"""One job and its children as plain values, which plans change as the runtime would."""

import itertools
from collections import Counter
from datetime import timedelta

import msgspec

from farshore.domains.training.plans.events import Count
from farshore.domains.training.plans.job import plan_job
from farshore.domains.training.plans.layout import CreateIfAbsent
from farshore.domains.training.plans.observed import ObservedJob
from farshore.domains.training.settings import TrainingSettings
from farshore.kube.kinds import SECRET, SERVICE, SERVICE_ACCOUNT
from farshore.kube.objects import Key
from farshore.kube.pods import POD
from farshore.runtime.plan import THEN, Create, Delete, Outcome, Patch
from tests.support.plans import NOW, build
from tests.support.training import job_spec, pod_status, states


def merged(old, patch):
    if not (isinstance(old, dict) and isinstance(patch, dict)):
        return patch
    both = old | {key: merged(old.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in both.items() if value is not None}


class World:
    """Pods are called by their names without the job's: `worker-0`."""

    def __init__(self, framework, *, flags=None, name="j", **spec):
        self.framework, self.name = framework, name
        self.settings = TrainingSettings(**flags or {})
        self.spec, self.status = job_spec(framework, **spec), {}
        self.now, self.wake_at, self.generation = NOW, None, 1
        self.objects, self.refusals, self.priorities = {}, {}, {}
        self.events, self.counts, self.created = [], Counter(), Counter()
        self.slow_deletion = self.deleted = False
        self._outcomes, self._uids = [], itertools.count()

    @property
    def job(self):
        model, metadata = self.framework.kind.model, {"generation": self.generation}
        return build(model, self.name, metadata=metadata, spec=self.spec, status=self.status)

    @property
    def states(self):
        return states(self.job)

    @property
    def message(self):
        return self.job.status.conditions[-1].message

    @property
    def reasons(self):
        return [event.reason for event in self.events]

    def names(self, kind=POD):
        return sorted(name.removeprefix("j-") for each, name in self.objects if each == kind)

    def get(self, name, kind=POD):
        return self.objects[kind, name if name == "j" else f"j-{name}"]

    def edit(self, **patch):
        self.spec = merged(self.spec, patch)
        self.generation += 1
        return self.settle()

    def scale(self, workers):
        return self.edit(**{self.framework.specs_key: {"Worker": {"replicas": workers}}})

    def mark(self, name, *state, **more):
        """Change a pod, and don't plan yet."""
        pod = self.get(name)
        pod["status"] = pod_status(pod["spec"]["containers"][0]["name"], *state, **more)
        return self

    def report(self, name, *state, **more):
        return self.mark(name, *state, **more).settle()

    def start(self):
        """Run pods until no more are made."""
        while pending := [n for n in self.settle().names() if "status" not in self.get(n)]:
            for name in pending:
                self.mark(name, "Running")
        return self

    def terminate(self, name):
        self.get(name)["metadata"]["deletionTimestamp"] = self.now
        return self

    def remove(self, name):
        del self.objects[POD, f"j-{name}"]
        return self.settle()

    def wait(self, seconds):
        """Only the plan's own timer wakes the job."""
        until = self.now + timedelta(seconds=seconds)
        while self.wake_at and self.wake_at <= until:
            self.now = self.wake_at
            self.settle()
        self.now = until
        return self

    def of(self, kind):
        found = ((name, each) for (k, name), each in self.objects.items() if k == kind)
        return {name: msgspec.convert(each, kind.model) for name, each in found}

    def plan(self):
        of = self.of
        others = {kind for kind, _ in self.objects} - {POD, SERVICE, SERVICE_ACCOUNT, SECRET}
        companions = {kind: each for kind in others for each in of(kind).values()}
        children = of(POD), of(SERVICE), companions, of(SERVICE_ACCOUNT)
        seen = ObservedJob(
            self.framework, self.settings, *children, self.priorities, outcomes=self._outcomes
        )
        return plan_job(self.job, seen, self.now)

    def step(self, writes=None):
        """One pass, cut short by a crash after so many writes. Returns whether it made any."""
        plan, self._outcomes, made = self.plan(), [], 0
        status = [plan.status] if plan.status not in (None, self.job.status) else []
        for batch in (plan.effects, status, plan.after):
            for each in batch:
                if made == writes:
                    self._outcomes = []
                    return True
                if each is THEN and any(outcome.error for outcome in self._outcomes):
                    break
                made += self._commit(each)
        self.events += plan.events
        self.wake_at = None if self.deleted else plan.wake_at
        return made > 0

    def settle(self):
        quiet = 0
        for _ in range(50):
            quiet = 0 if self.step() else quiet + 1
            if quiet == 2 or self.deleted:
                return self
        raise AssertionError("the job never comes to rest")

    def _commit(self, write):
        if error := self.refusals.get(str(write)):
            self._outcomes.append(Outcome(write, error=error))
            return False
        match write:
            case CreateIfAbsent(kind, manifest) if (kind, Key.of(manifest).name) in self.objects:
                return False
            case Create(kind, manifest):
                name = Key.of(manifest).name
                assert (kind, name) not in self.objects
                uid = {"metadata": {"uid": str(next(self._uids))}}
                self.objects[kind, name] = merged(manifest, uid)
                self.created[name.removeprefix("j-")] += kind is POD
            case Delete(kind, seen) if kind is self.framework.kind:
                self.deleted = True
            case Delete(kind, seen) if kind is POD and self.slow_deletion:
                self.terminate(seen.name.removeprefix("j-"))
            case Delete(kind, seen):
                del self.objects[kind, seen.name]
            case Patch(kind, seen, patch):
                self.objects[kind, seen.name] = merged(self.objects[kind, seen.name], patch)
            case Count(counter):
                self.counts[counter] += 1
            case _ if write is THEN:
                return False
            case status:
                self.status = msgspec.to_builtins(status)
        if isinstance(write, Create | Delete):
            self._outcomes.append(Outcome(write, True))
        return True
