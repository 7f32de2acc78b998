{{- /* Templates, so that they are upgraded. Kept, since users' objects would go with them. */}}
{{- if .Values.crds.install }}
{{- range (include "farshore.wanted" . | fromYaml).crds }}
{{- $crd := $.Files.Get (print "generated/" .) | fromYaml }}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
