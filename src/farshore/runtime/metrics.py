"""Prometheus metrics, named as controller-runtime names them so that its dashboards work."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

_BUCKETS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_CONTROLLER = ["controller"]
_QUEUE = ["name", "controller"]

REQUESTS = Counter("rest_client_requests", "Requests to the API server", ["code", "method", "host"])
LEADING = Gauge("leader_election_master_status", "Whether this replica holds the lease", ["name"])

_PASSES = Counter("controller_runtime_reconcile", "Passes", ["controller", "result"])
_ERRORS = Counter("controller_runtime_reconcile_errors", "Passes that failed", _CONTROLLER)
_INVALID = Counter(
    "controller_runtime_terminal_reconcile_errors", "Passes that met an invalid spec", _CONTROLLER
)
_TIME = Histogram(
    "controller_runtime_reconcile_time_seconds", "Time per pass", _CONTROLLER, buckets=_BUCKETS
)
_WORKERS = Gauge("controller_runtime_max_concurrent_reconciles", "Workers", _CONTROLLER)
_ACTIVE = Gauge("controller_runtime_active_workers", "Workers in a pass", _CONTROLLER)

_DEPTH = Gauge("workqueue_depth", "Keys waiting for a worker", _QUEUE)
_ADDS = Counter("workqueue_adds", "Keys added", _QUEUE)
_RETRIES = Counter("workqueue_retries", "Keys that backed off", _QUEUE)
_WAITED = Histogram("workqueue_queue_duration_seconds", "Time queued", _QUEUE, buckets=_BUCKETS)
_WORKED = Histogram("workqueue_work_duration_seconds", "Time in work", _QUEUE, buckets=_BUCKETS)


class ControllerMetrics:
    def __init__(self, name: str, workers: int) -> None:
        results = ("success", "error", "requeue", "requeue_after")
        self.passes = {result: _PASSES.labels(name, result) for result in results}
        self.errors = _ERRORS.labels(name)
        self.invalid = _INVALID.labels(name)
        self.time = _TIME.labels(name)
        self.active = _ACTIVE.labels(name)
        _WORKERS.labels(name).set(workers)


class QueueMetrics:
    def __init__(self, name: str) -> None:
        self.depth = _DEPTH.labels(name, name)
        self.adds = _ADDS.labels(name, name)
        self.retries = _RETRIES.labels(name, name)
        self.waited = _WAITED.labels(name, name)
        self.worked = _WORKED.labels(name, name)
