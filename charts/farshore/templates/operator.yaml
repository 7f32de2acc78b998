{{- $wanted := include "farshore.wanted" . | fromYaml }}
{{- $name := include "farshore.name" . }}
{{- $broker := .Values.broker }}
{{- $edge := .Values.domains.edge }}
{{- $volume := and $edge (not .Values.payloads.s3) }}
{{- $address := ternary (include "farshore.mosquittoAddress" .) $broker.address .Values.mosquitto.enabled }}
{{- $authority := include "farshore.mosquittoCertificate" . }}
{{- $certificate := and .Values.metrics.secure .Values.metrics.certSecret }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "farshore.selector" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- /* A new pod on another node could never attach a volume that the old one still has. */}}
    type: {{ if and $volume (ne .Values.payloads.accessMode "ReadWriteMany") }}Recreate{{ else }}RollingUpdate{{ end }}
  selector:
    matchLabels: {{- include "farshore.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "farshore.selector" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      securityContext: {{ toJson .Values.podSecurityContext }}
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "farshore.selector" . | nindent 14 }}
      containers:
        - name: operator
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [farshore, operator]
          args:
            - --enable={{ join "," $wanted.domains }}
            - --leader-elect
            - --own-pod=$(POD_NAME)
            {{- with .Values.watchNamespace }}
            - {{ print "--namespace=" . | quote }}
            {{- end }}
            {{- if .Values.metrics.secure }}
            - --metrics-secure
            {{- end }}
            {{- if $certificate }}
            - --metrics-cert-path=/tls/metrics
            {{- end }}
            {{- if $edge }}
            - {{ print "--payload-store=" (.Values.payloads.s3 | default "/data/payloads") | quote }}
            - --payload-bind-address=:8082
            - {{ print "--payload-url=" (.Values.payloads.url | default (printf "%s://%s-payloads.%s.svc:8082" (empty .Values.payloads.certSecret | ternary "http" "https") $name .Release.Namespace)) | quote }}
            - {{ printf "--server-app-image=%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
            {{- if .Values.payloads.certSecret }}
            - --payload-cert-path=/tls/payloads
            {{- end }}
            {{- end }}
            {{- if and $edge $address }}
            - {{ print "--mqtt-address=" $address | quote }}
            - {{ print "--tenant-id=" $broker.tenantId | quote }}
            - {{ print "--channel-id=" $broker.channelId | quote }}
            - {{ print "--entity-id=" $broker.entityId | quote }}
            {{- if or $authority $broker.tlsSecret }}
            - --mqtt-tls-ca-cert=/tls/broker/ca.crt
            {{- if $broker.clientCertificate }}
            - --mqtt-tls-client-cert=/tls/broker/tls.crt
            - --mqtt-tls-client-key=/tls/broker/tls.key
            {{- end }}
            {{- end }}
            {{- end }}
            {{- range concat $wanted.flags .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - {name: XDG_CACHE_HOME, value: /tmp}
            {{- with and $edge (include "farshore.brokerSecret" .) }}
            - name: FARSHORE_API_KEY
              valueFrom:
                secretKeyRef: {name: {{ quote . }}, key: {{ quote $broker.secretKey }}}
            {{- end }}
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          {{- with .Values.envSecret }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: probes, containerPort: 8081}
            - {name: payloads, containerPort: 8082}
          startupProbe:
            httpGet: {path: /healthz, port: probes}
            timeoutSeconds: 5
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            timeoutSeconds: 5
            periodSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            timeoutSeconds: 5
            periodSeconds: 2
            failureThreshold: 3
          resources: {{ toJson .Values.resources }}
          securityContext: {{- include "farshore.confined" . | nindent 12 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if $volume }}
            - {name: data, mountPath: /data}
            {{- end }}
            {{- if or $authority $broker.tlsSecret }}
            - {name: broker-tls, mountPath: /tls/broker}
            {{- end }}
            {{- if $certificate }}
            - {name: metrics-tls, mountPath: /tls/metrics}
            {{- end }}
            {{- if and $edge .Values.payloads.certSecret }}
            - {name: payloads-tls, mountPath: /tls/payloads}
            {{- end }}
            {{- range .Values.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- if $volume }}
        - name: data
          persistentVolumeClaim:
            claimName: {{ .Values.payloads.existingClaim | default (print $name "-payloads") | quote }}
        {{- end }}
        {{- if $authority }}
        - name: broker-tls
          secret: {secretName: {{ quote $authority }}, items: [{key: ca.crt, path: ca.crt}]}
        {{- else if $broker.tlsSecret }}
        - {name: broker-tls, secret: {secretName: {{ quote $broker.tlsSecret }}}}
        {{- end }}
        {{- with and $edge .Values.payloads.certSecret }}
        - {name: payloads-tls, secret: {secretName: {{ quote . }}}}
        {{- end }}
        {{- with $certificate }}
        - {name: metrics-tls, secret: {secretName: {{ quote . }}}}
        {{- end }}
        {{- range .Values.volumes }}
        - {{ toJson . }}
        {{- end }}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "farshore.selector" . | nindent 6 }}
{{- end }}
