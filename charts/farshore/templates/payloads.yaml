{{- if .Values.domains.edge }}
{{- $payloads := .Values.payloads }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "farshore.name" . }}-payloads
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "farshore.selector" . | nindent 4 }}
spec:
  selector: {{- include "farshore.selector" . | nindent 4 }}
    farshore/leads-edge: "true"
  ports:
    - {name: payloads, port: 8082, targetPort: payloads}
{{- if not (or $payloads.s3 $payloads.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "farshore.name" . }}-payloads
  namespace: {{ .Release.Namespace | quote }}
  annotations:
    helm.sh/resource-policy: keep  # It holds users' models.
spec:
  accessModes: [{{ $payloads.accessMode }}]
  {{- with $payloads.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote $payloads.size }}}
{{- end }}
{{- end }}
