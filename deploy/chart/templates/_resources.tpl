{{/*
The memory request is what a busy pod keeps. The limit adds every budget that the daemon lends out
for the length of a call, as if all were spent at once. Sizes are in MiB.

The workers run table builds as well as searches. The CPU limit leaves a core beside them for the
network threads, so that a busy pod is not throttled.
*/}}
{{- define "slided.resources" -}}
{{- $process := 128 -}}
{{- $kept := add $process .Values.cacheMb (include "slided.tableBudget" .) -}}
{{- $shorteners := add 512 (mul 2 .Values.maxJobs) -}}
{{- $transpositions := 256 -}}
{{- $calls := mul 7 .Values.maxJobs -}}
{{- $largeMessages := 896 -}}
{{- $batches := 1024 -}}
{{- $connections := mul 1 .Values.maxConnections -}}
requests:
  cpu: {{ int .Values.workers }}
  memory: {{ $kept }}Mi
limits:
  cpu: {{ add1 .Values.workers }}
  memory: {{ add $kept $shorteners $transpositions $calls $largeMessages $batches $connections }}Mi
{{- end -}}

{{/* The MiB for all tables in memory. */}}
{{- define "slided.tableBudget" -}}
{{- $quick := 256 -}}
{{- $full := max .Values.tables.memoryMb (include "slided.tableMemory" . | fromYaml).peak -}}
{{- add $quick $full -}}
{{- end -}}

{{/* A Kubernetes quantity, such as 500m or 1.5Gi, as a plain number. */}}
{{- define "slided.quantity" -}}
{{- $units := dict "m" 1e-3 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "P" 1e15 "E" 1e18 -}}
{{- $units = dict "Ki" 0x1p10 "Mi" 0x1p20 "Gi" 0x1p30 "Ti" 0x1p40 "Pi" 0x1p50 "Ei" 0x1p60 | merge $units -}}
{{- $unit := toString . | regexFind "[A-Za-z]*$" -}}
{{- mulf (toString . | trimSuffix $unit) (get $units $unit | default 1) -}}
{{- end -}}

{{/* Workers beyond a given CPU limit would use up its quota, and then the whole pod is paused. */}}
{{- define "slided.workers" -}}
{{- with (.Values.resources.limits).cpu -}}
{{- include "slided.quantity" . | floor | max 1 | min $.Values.workers -}}
{{- else -}}
{{- int .Values.workers -}}
{{- end -}}
{{- end -}}
