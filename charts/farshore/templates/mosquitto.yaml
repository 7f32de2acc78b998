{{- if .Values.mosquitto.enabled }}
{{- $name := print (include "farshore.name" .) "-mosquitto" }}
{{- $broker := .Values.broker }}
{{- $mosquitto := .Values.mosquitto }}
{{- $secret := include "farshore.brokerSecret" . }}
{{- $labels := merge (include "farshore.labels" . | fromYaml) (dict "app.kubernetes.io/component" "broker") }}
{{- if not $broker.secret }}
{{- $earlier := lookup "v1" "Secret" .Release.Namespace $secret }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $secret }}
  namespace: {{ .Release.Namespace | quote }}
data:
  {{ quote $broker.secretKey }}: {{ dig "data" $broker.secretKey (randAlphaNum 32 | b64enc) $earlier | quote }}
{{- end }}
{{- with $mosquitto.size }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with $mosquitto.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote . }}}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  type: {{ $mosquitto.serviceType }}
  selector: {{ toJson $labels }}
  ports:
    - {name: mqtt, port: 1883}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {{ toJson $labels }}
  template:
    metadata:
      labels: {{ toJson $labels }}
    spec:
      automountServiceAccountToken: false
      securityContext: {{ toJson .Values.podSecurityContext }}
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      containers:
        - name: mosquitto
          image: {{ quote $mosquitto.image }}
          command:
            - sh
            - -ec
            - |
              umask 077
              for login in /logins/*; do
                printf '%s:' "${login##*/}"; tr -d '\r\n' < "$login"; echo
              done > /tmp/passwords
              mosquitto_passwd -U /tmp/passwords
              cat > /tmp/mosquitto.conf <<END
              listener 1883
              password_file /tmp/passwords
              persistence true
              persistence_location /data/
              autosave_interval 10
              set_tcp_nodelay true
              # Past the default of 1,000, results would be dropped.
              max_queued_messages 100000
              END
              exec mosquitto -c /tmp/mosquitto.conf
          ports:
            - {name: mqtt, containerPort: 1883}
          readinessProbe:
            tcpSocket: {port: mqtt}
            periodSeconds: 3
          resources:
            requests: {cpu: 10m, memory: 32Mi}
          securityContext: {{- include "farshore.confined" . | nindent 12 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /data}
            - {name: logins, mountPath: /logins}
      volumes:
        - {name: tmp, emptyDir: {}}
        - name: data
          {{- if $mosquitto.size }}
          persistentVolumeClaim: {claimName: {{ $name }}}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - name: logins
          projected:
            sources:
              {{- with $mosquitto.devicesSecret }}
              - secret: {name: {{ quote . }}}
              {{- end }}
              - secret:
                  name: {{ quote $secret }}
                  items:
                    - {key: {{ quote $broker.secretKey }}, path: {{ quote $broker.entityId }}}
{{- end }}
