{{- $wanted := include "farshore.wanted" . | fromYaml }}
{{- $name := include "farshore.name" . }}
{{- $shared := include "farshore.sharedName" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  {{- with .Values.serviceAccountAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}

{{- $roles := list (list .Release.Namespace (print $name "-election") $wanted.election) }}
{{- if .Values.watchNamespace }}
  {{- $roles = concat $roles (list (list .Values.watchNamespace $shared $wanted.namespace) (list "" $shared $wanted.cluster)) }}
{{- else }}
  {{- $roles = append $roles (list "" $shared (concat $wanted.namespace $wanted.cluster)) }}
{{- end }}
{{- range $roles }}
{{- $kind := ternary "ClusterRole" "Role" (empty (index . 0)) }}
{{- $metadata := dict "name" (index . 1) }}
{{- with index . 0 }}{{ $_ := set $metadata "namespace" . }}{{ end }}
{{- with index . 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{ toJson $metadata }}
rules: {{- toYaml . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{ toJson $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $metadata.name }}}
subjects:
  - {kind: ServiceAccount, namespace: {{ $.Release.Namespace | quote }}, name: {{ $name }}}
{{- end }}
{{- end }}

{{- range list "view" "edit" "admin" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $shared }}-{{ . }}
  {{- /* Every namespace's administrator would get the opt-in domains' kinds. */}}
  {{- if ne . "admin" }}
  labels:
    rbac.authorization.k8s.io/aggregate-to-{{ . }}: "true"
  {{- end }}
rules: {{- get $wanted . | toYaml | nindent 2 }}
{{- end }}

{{- if .Values.metrics.secure }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $shared }}-metrics-reader
rules:
  - {nonResourceURLs: [/metrics], verbs: [get]}
{{- end }}
