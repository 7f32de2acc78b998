{{- /* Templates, so that they are upgraded. Kept, since users' objects would go with them. */}}
{{- if .Values.crds.install }}
{{- range (include "farshore.wanted" . | fromYaml).crds }}
{{- $crd := $.Files.Get (print "generated/" .) | fromYaml }}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
---
{{ toYaml $crd }}
{{- end }}
{{- $apis := .Capabilities.APIVersions }}
{{- if .Values.crds.jobSetStandIn }}
{{- /* Once any CRD has the name, it is left alone: it may be JobSet's own. */}}
{{- $crd := .Files.Get "generated/jobset-stand-in.yaml" | fromYaml }}
{{- if not (or ($apis.Has "jobset.x-k8s.io/v1alpha2") (lookup $crd.apiVersion $crd.kind "" $crd.metadata.name)) }}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
---
{{ toYaml $crd }}
{{- end }}
{{- else if and .Values.domains.training .Values.options.trainJobs (not ($apis.Has "jobset.x-k8s.io/v1alpha2")) }}
{{- if or ($apis.Has "kueue.x-k8s.io/v1beta1") ($apis.Has "kueue.x-k8s.io/v1beta2") }}
{{- fail "Kueue exits if TrainJob is served and JobSet has no CRD: install JobSet, or set crds.jobSetStandIn=true" }}
{{- end }}
{{- end }}
{{- end }}
