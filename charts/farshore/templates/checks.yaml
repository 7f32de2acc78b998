{{- $values := .Values }}
{{- if not (include "farshore.wanted" . | fromYaml).domains }}
  {{- fail "switch on at least one of domains.*" }}
{{- end }}
{{- if and $values.domains.edge (gt (int $values.replicas) 1) (not $values.payloads.s3) (ne $values.payloads.accessMode "ReadWriteMany") }}
  {{- fail "several replicas need one payload store: set payloads.s3, or payloads.accessMode=ReadWriteMany" }}
{{- end }}
{{- if and $values.mosquitto.enabled $values.broker.address }}
  {{- fail "set broker.address or mosquitto.enabled, not both" }}
{{- end }}
{{- if and (include "farshore.mosquittoCertificate" .) (or $values.broker.tlsSecret $values.broker.clientCertificate) }}
  {{- fail "broker.tlsSecret and broker.clientCertificate are for your own broker; the chart's takes mosquitto.certSecret" }}
{{- end }}
{{- if not (regexMatch "^(([-.0-9A-Za-z]+|\\[[0-9A-Fa-f:]+\\])(:[0-9]+)?)?$" (default "" $values.mosquitto.externalAddress)) }}
  {{- fail "mosquitto.externalAddress must be HOST or HOST:PORT" }}
{{- end }}
{{- range $values.extraArgs }}
  {{- if regexMatch "^--(api|client)-key" . }}
    {{- fail "put the broker's password in a Secret, and name that in broker.secret" }}
  {{- end }}
{{- end }}
