{{/* Short enough that "-headless" still fits in a DNS label. */}}
{{- define "slided.name" -}}
{{- ternary .Release.Name (print .Release.Name "-slided") (contains "slided" .Release.Name) | trunc 54 | trimSuffix "-" -}}
{{- end -}}

{{- define "slided.selector" -}}
app.kubernetes.io/name: slided
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "slided.labels" -}}
{{ include "slided.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}
