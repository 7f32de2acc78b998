{{- $name := include "farshore.name" . }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "farshore.selector" . | nindent 4 }}
spec:
  selector: {{- include "farshore.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
{{- if .Values.metrics.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson .Values.metrics.labels }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "farshore.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      honorLabels: true  # Some series name an object's namespace.
      {{- if .Values.metrics.secure }}
      scheme: https
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      tlsConfig:
        {{- with .Values.metrics.certSecret }}
        serverName: {{ $name }}-metrics.{{ $.Release.Namespace }}.svc
        ca: {secret: {name: {{ quote . }}, key: ca.crt}}
        {{- else }}
        insecureSkipVerify: true
        {{- end }}
      {{- end }}
{{- end }}
{{- if .Values.metrics.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson .Values.metrics.labels }}
spec: {{- .Files.Get "alerts.yaml" | nindent 2 }}
{{- end }}
