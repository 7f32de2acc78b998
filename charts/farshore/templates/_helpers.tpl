{{- define "farshore.name" -}}
{{- if contains "farshore" .Release.Name }}{{ .Release.Name }}{{ else }}{{ .Release.Name }}-farshore{{ end -}}
{{- end }}

{{- /* For what lies outside our namespace, where other installations have theirs too. */}}
{{- define "farshore.sharedName" -}}
{{- $name := include "farshore.name" . -}}
{{- if eq $name .Release.Namespace }}{{ $name }}{{ else }}{{ $name }}-{{ .Release.Namespace }}{{ end -}}
{{- end }}

{{- define "farshore.labels" -}}
app.kubernetes.io/name: farshore
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "farshore.selector" -}}
{{ include "farshore.labels" . }}
app.kubernetes.io/component: operator
{{- end }}

{{- define "farshore.brokerSecret" -}}
{{- if .Values.broker.secret }}{{ .Values.broker.secret }}
{{- else if .Values.mosquitto.enabled }}{{ include "farshore.name" . }}-broker{{ end -}}
{{- end }}

{{- define "farshore.mosquittoHost" -}}
{{ include "farshore.name" . }}-mosquitto.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "farshore.mosquittoAddress" -}}
{{- printf (ternary "mqtts://%s:8883" "tcp://%s:1883" (not (empty .Values.mosquitto.tls))) (include "farshore.mosquittoHost" .) }}
{{- end }}

{{- /* The Secret with the certificate of the chart's broker, if that has TLS. */}}
{{- define "farshore.mosquittoCertificate" -}}
{{- if and .Values.mosquitto.enabled .Values.mosquitto.tls }}
{{- .Values.mosquitto.certSecret | default (print (include "farshore.name" .) "-mosquitto-tls") }}
{{- end }}
{{- end }}

{{- define "farshore.confined" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{- /* The domains and options that are on, and the CRDs, rules and flags that they add up to. */}}
{{- define "farshore.wanted" -}}
{{- $all := .Files.Get "generated/parts.yaml" | fromYaml }}
{{- $wanted := dict "domains" list "flags" list "crds" list "cluster" list "namespace" list "view" list "edit" list "admin" list "election" $all.election }}
{{- $parts := list }}
{{- range $name, $domain := $all.domains }}
  {{- if get $.Values.domains $name }}
    {{- $_ := set $wanted "domains" (append $wanted.domains $name) }}
    {{- $parts = append $parts $domain }}
    {{- if $.Values.crds.legacy }}
      {{- $parts = append $parts (dict "crds" $domain.legacyCrds) }}
    {{- end }}
    {{- range $option, $part := $domain.options }}
      {{- $parts = append $parts (ternary $part (dict "flags" $part.otherwise) (not (empty (get $.Values.options $option)))) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- if .Values.metrics.secure }}
  {{- $parts = append $parts (dict "cluster" $all.secureMetrics) }}
{{- end }}
{{- range $part := $parts }}
  {{- range $key := list "flags" "crds" "cluster" "namespace" "view" "edit" "admin" }}
    {{- $_ := set $wanted $key (concat (get $wanted $key) (get $part $key | default list) | uniq) }}
  {{- end }}
{{- end }}
{{- toYaml $wanted }}
{{- end }}
