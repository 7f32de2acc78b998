# A Prometheus rules file. It expects the operator to be scraped as the job "farshore".
groups:
  - name: farshore
    rules:
      - alert: FarshoreDown
        expr: absent(up{job="farshore"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of the operator answers.
      - alert: FarshoreHasNoLeader
        expr: max by (name) (leader_election_master_status{job="farshore"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica holds the Lease {{ $labels.name }}, so its domain stands still.
      - alert: FarshorePassesFail
        expr: sum by (controller) (rate(controller_runtime_reconcile_errors_total{job="farshore"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The controller {{ $labels.controller }} keeps failing. The log has the cause.
      - alert: FarshoreTasksWaitForBroker
        expr: sum(farshore_conditions{kind="Task", reason=~"BrokerUnavailable|MQTTNotConfigured"}) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} tasks wait because the operator has no broker."
      - alert: FarshoreDevicesOffline
        expr: |
          sum by (object_namespace) (farshore_objects{kind="Proplet", phase="Offline"})
            / sum by (object_namespace) (farshore_objects{kind="Proplet"}) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Most devices in {{ $labels.object_namespace }} are offline.
      - alert: FarshoreJobsBlocked
        expr: sum by (kind, object_namespace, reason) (farshore_conditions{type="Blocked", status="True"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A {{ $labels.kind }} in {{ $labels.object_namespace }} is blocked by {{ $labels.reason }}.
      - alert: FarshoreRemediationStopped
        expr: mapi_machinehealthcheck_short_circuit{job="farshore"} == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Too many machines are unhealthy for {{ $labels.name }} to replace any.
