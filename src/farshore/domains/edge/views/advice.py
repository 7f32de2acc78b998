"""The next step for each reason that an edge object can give."""

_LOGS = "Correct the guest or its inputs, then `farshore run --replace`; or `farshore retry`."
_DEVICE = "Check the device's log, then `farshore retry`. A restartPolicy does that by itself."
_OFFLINE = (
    "Start the agent on the device, and check that it reaches the broker. "
    "`farshore up` starts the local agents again."
)

ADVICE = {
    "Cancelled": "`farshore retry` runs it again.",
    "NoPropletMatches": (
        "Loosen the task's propletSelector or resourceRequirements, or add a device that fits. "
        "`farshore get proplets` lists the devices."
    ),
    "PropletOffline": _OFFLINE,
    "PropletInitializing": _OFFLINE,
    "PropletUnhealthy": "Mend what the Proplet's status.problem names. It recovers by itself.",
    "PropletRevoked": "`farshore device add` admits the device again, with a new key.",
    "PropletsBusy": "Wait, raise the task's priority, or add a device.",
    "DeploymentNotReady": "See the pods of the Proplet's Deployment with `kubectl describe`.",
    "BrokerUnavailable": (
        "Start the broker, or correct the operator's --mqtt-address and login. "
        "It reconnects by itself."
    ),
    "MQTTNotConfigured": "Start the operator with --mqtt-address.",
    "StoreUnavailable": "Check the operator's --payload-store. The operator retries automatically.",
    "DependencyMissing": "Create that task, or take it out of dependsOn.",
    "TaskRefMissing": "Create that task, or take it out of taskRefs.",
    "NameInUse": "If the old task stays, look for a finalizer on it.",
    "PullFailed": "Check imageUrl and imagePullSecrets, then `farshore retry`.",
    "RetryingRound": "If the cause will last, `farshore delete` ends the job sooner.",
    "PayloadMissing": "Upload it again with `farshore run --replace`.",
    "DiskTooSmall": "Make room in the operator's --payload-store, then `farshore retry`.",
    "MessageTooLarge": (
        "Run our agent on the device, or raise the broker's packet limit; then `farshore retry`. "
        "A module can also go into imageUrl, from where it is sent in chunks."
    ),
    "TransferFailed": _DEVICE,
    "ResultTooLarge": "Have the guest print less, then `farshore run --replace`.",
    "Failed": _LOGS,
    "BackingOff": "The operator retries automatically. The annotation farshore/cancel ends that.",
    "DeadlineExceeded": "Raise activeDeadlineSeconds, then `farshore retry`.",
    "NoResult": _DEVICE,
    "PropletLost": _DEVICE,
    "PropletRestarted": _DEVICE,
    "QuorumNotMet": "Start or add devices that participantSelector matches, or lower kOfN.",
    "Timeout": "Start the devices that are named, or raise timeoutSeconds; then `farshore retry`.",
    "InsufficientUpdates": (
        "If a trainer raised, `farshore logs JOB --device NAME` shows its traceback, and "
        "`farshore run --replace` runs corrected code. Otherwise fix the devices that are named, "
        "or set minUpdates; then `farshore retry`."
    ),
    "AppFailed": "`farshore logs` shows the ServerApp's log. Then `farshore run --replace`.",
    "NoServerApp": "Give the operator the flag that is named.",
    "StartingServerApp": "It may be installing dependencies. In a cluster, see its Job's pod.",
    "UnmaskingFailed": "`farshore retry` repeats the round. docs/privacy.md says what that risks.",
    "RoundFailed": "Once that is fixed, `farshore retry` goes on from the last completed round.",
}
