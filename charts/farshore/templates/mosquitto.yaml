{{- if .Values.mosquitto.enabled }}
{{- $name := print (include "farshore.name" .) "-mosquitto" }}
{{- $broker := .Values.broker }}
{{- $mosquitto := .Values.mosquitto }}
{{- $secret := include "farshore.brokerSecret" . }}
{{- $labels := merge (include "farshore.labels" . | fromYaml) (dict "app.kubernetes.io/component" "broker") }}
{{- $certificate := include "farshore.mosquittoCertificate" . }}
{{- $port := ternary 1883 8883 (empty $certificate) }}
{{- $external := default "" $mosquitto.externalAddress }}
{{- $address := include "farshore.mosquittoAddress" . }}
{{- if $external }}
  {{- $address = print (ternary "tcp://" "mqtts://" (empty $certificate)) $external }}
{{- end }}
{{- $topics := printf "m/%s/c/%s" $broker.tenantId $broker.channelId }}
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
{{- if and $certificate (not $mosquitto.certSecret) }}
{{- /* The authority outlasts upgrades, since devices trust it. So does a certificate that still fits. */}}
{{- $host := regexReplaceAll ":[0-9]+$" $external "" | trimAll "[]" }}
{{- $earlier := lookup "v1" "Secret" .Release.Namespace $certificate }}
{{- $data := dig "data" dict $earlier }}
{{- if or (not $data) (ne $host (dig "metadata" "annotations" "farshore/host" "" $earlier)) }}
  {{- $authority := "" }}
  {{- if $data }}
    {{- $authority = buildCustomCert (get $data "ca.crt") (get $data "ca.key") }}
  {{- else }}
    {{- $authority = genCA (print $name "-ca") 3650 }}
  {{- end }}
  {{- $isAddress := regexMatch "^[.0-9]+$|:" $host }}
  {{- $names := compact (list (include "farshore.mosquittoHost" .) (ternary "" $host $isAddress)) }}
  {{- $issued := genSignedCert $name (compact (list (ternary $host "" $isAddress))) $names 3650 $authority }}
  {{- $data = dict "ca.crt" (b64enc $authority.Cert) "ca.key" (b64enc $authority.Key) "tls.crt" (b64enc $issued.Cert) "tls.key" (b64enc $issued.Key) }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $certificate }}
  namespace: {{ .Release.Namespace | quote }}
  annotations: {farshore/host: {{ quote $host }}}
type: kubernetes.io/tls
data: {{ toJson $data }}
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
    - {name: mqtt, port: {{ $port }}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
  annotations:
    {{- /* `farshore device` and `farshore check` read this. */}}
    farshore/broker: {{ dict "address" $address "tenantId" $broker.tenantId "channelId" $broker.channelId "operator" $broker.entityId "keysSecret" (print $name "-keys") "devicesSecret" (default "" $mosquitto.devicesSecret) "tlsSecret" $certificate "acl" (not (empty $mosquitto.acl)) | toJson | quote }}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {{ toJson $labels }}
  template:
    metadata:
      labels: {{ toJson $labels }}
    spec:
      automountServiceAccountToken: false
      shareProcessNamespace: true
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
              {{- if $mosquitto.acl }}
              cat > /tmp/acl <<'END'
              pattern read {{ $topics }}/devices/%u/in/#
              pattern write {{ $topics }}/devices/%u/out/#
              user {{ $broker.entityId }}
              topic readwrite {{ $topics }}/#
              END
              {{- end }}
              cat > /tmp/mosquitto.conf <<END
              password_file /tmp/passwords
              {{- if $mosquitto.acl }}
              acl_file /tmp/acl
              {{- end }}
              pid_file /tmp/pid
              persistence true
              persistence_location /data/
              autosave_interval 10
              set_tcp_nodelay true
              # Past the default of 1,000, results would be dropped.
              max_queued_messages 100000
              listener {{ $port }}
              {{- if $mosquitto.acl }}
              # Otherwise a device could take another client's id, and throw it off the broker.
              use_username_as_clientid true
              {{- end }}
              {{- if $certificate }}
              certfile /tls/tls.crt
              keyfile /tls/tls.key
              {{- end }}
              END
              until [ -e /tmp/passwords ]; do sleep 0.2; done
              exec mosquitto -c /tmp/mosquitto.conf
          ports:
            - {name: mqtt, containerPort: {{ $port }}}
          readinessProbe:
            tcpSocket: {port: mqtt}
            periodSeconds: 3
          resources:
            requests: {cpu: 10m, memory: 32Mi}
          securityContext: {{- include "farshore.confined" . | nindent 12 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /data}
            {{- if $certificate }}
            - {name: tls, mountPath: /tls}
            {{- end }}
        # Whenever a Secret changes, this has mosquitto reload, which drops clients with an old key.
        - name: logins
          image: {{ quote $mosquitto.image }}
          command:
            - sh
            - -ec
            - |
              umask 077
              trap exit TERM
              while true; do
                found=$(for each in logins keys tls; do readlink /$each/..data || true; done)
                if [ "$found" != "$applied" ]; then
                  revision=$(cat /keys/.revision 2>/dev/null || true)
                  for login in /logins/* /keys/*; do
                    name=${login##*/}
                    # An entry of /keys overrides one of /logins. An empty one admits nobody.
                    [ "$login" = "/keys/$name" ] || [ ! -e "/keys/$name" ] || continue
                    [ -s "$login" ] || continue
                    IFS= read -r key < "$login" || true
                    printf '%s:%s\n' "$name" "$key"
                  done | tr -d '\r' > /tmp/next
                  mosquitto_passwd -U /tmp/next
                  mv /tmp/next /tmp/passwords
                  [ ! -s /tmp/pid ] || kill -HUP "$(cat /tmp/pid)" || true
                  echo "The broker has the keys of revision ${revision:-none}"
                  applied=$found
                fi
                sleep 1
              done
          resources:
            requests: {cpu: 5m, memory: 8Mi}
          securityContext: {{- include "farshore.confined" . | nindent 12 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: logins, mountPath: /logins}
            - {name: keys, mountPath: /keys}
            {{- if $certificate }}
            - {name: tls, mountPath: /tls}
            {{- end }}
      volumes:
        - {name: keys, secret: {secretName: {{ $name }}-keys, optional: true}}
        {{- with $certificate }}
        - name: tls
          secret:
            secretName: {{ quote . }}
            items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
        {{- end }}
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
