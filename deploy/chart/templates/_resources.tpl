{{/*
The memory request is what a busy pod keeps. The limit adds every budget that the daemon lends out
for the length of a call, as if all were spent at once. Sizes are in MiB.

The CPU limit leaves a core for the network threads, so that busy workers are not throttled.
*/}}
{{- define "slided.resources" -}}
{{- $process := 128 -}}
{{- $quickTables := 256 -}}
{{- $kept := add $process $quickTables .Values.cacheMb .Values.tables.memoryMb -}}
{{- $shorteners := add 512 (mul 2 .Values.maxJobs) -}}
{{- $calls := mul 7 .Values.maxJobs -}}
{{- $largeMessages := 896 -}}
{{- $connections := mul 1 .Values.maxConnections -}}
requests:
  cpu: {{ int .Values.workers }}
  memory: {{ $kept }}Mi
limits:
  cpu: {{ add1 .Values.workers }}
  memory: {{ add $kept $shorteners $calls $largeMessages $connections }}Mi
{{- end -}}
