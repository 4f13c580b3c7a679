{{/*
For each set of full tables, in MiB: its size, and what its build needs beside that. The shorter side
comes first. Where some homes take more than the corner, they have a row too: those on an edge of
4x4, and otherwise all that are elsewhere.
*/}}
{{- define "slided.tableSizes" -}}
2x7: [45, 50]
2x8: [220, 200]
2x9: [115, 65]
2x10: [275, 145]
2x11: [870, 300]
2x12: [1715, 590]
2x13: [345, 60]
2x14: [630, 90]
2x15: [970, 145]
2x16: [1610, 210]
3x5: [90, 100]
3x6: [95, 55]
3x7: [325, 165]
3x8: [1270, 440]
3x9: [315, 50]
3x10: [670, 105]
4x4: [1400, 200]
4x4 edge: [1560, 200]
4x4 compact: [190, 200]
4x4 edge compact: [210, 200]
4x5: [560, 110]
4x6: [255, 50]
4x7: [540, 60]
4x8: [1105, 135]
5x5: [755, 740]
5x5 compact: [475, 60]
5x6: [865, 90]
2x7 multi-tile: [30, 10]
2x8 multi-tile: [645, 180]
2x9 multi-tile: [50, 7]
2x9 multi-tile elsewhere: [66, 10]
2x10 multi-tile: [292, 30]
2x10 multi-tile elsewhere: [388, 55]
2x11 multi-tile: [24, 1]
2x12 multi-tile: [87, 4]
3x5 multi-tile: [130, 45]
3x6 multi-tile: [63, 7]
3x7 multi-tile: [12, 1]
3x8 multi-tile: [83, 3]
4x4 multi-tile: [425, 50]
4x4 multi-tile large: [2240, 510]
4x5 multi-tile: [560, 25]
4x5 multi-tile elsewhere: [745, 30]
4x6 multi-tile: [108, 4]
5x5 multi-tile: [108, 4]
5x5 multi-tile elsewhere: [228, 6]
{{- end -}}

{{/*
Reads a set's name as the daemon does. Gives its row of slided.tableSizes, and a key that it shares
with its turned and mirrored copies.
*/}}
{{- define "slided.tableSet" -}}
{{- $parts := lower . | replace "_" "-" | replace "-home" ":home" | replace "-single" ":single" | replace "-multi" ":multi" | splitList ":" -}}
{{- $sides := first $parts | splitList "x" -}}
{{- $width := first $sides | atoi -}}
{{- $height := last $sides | atoi -}}
{{- $x := 0 -}}
{{- $y := 0 -}}
{{- $metric := "" -}}
{{- $form := "" -}}
{{- range $part := rest $parts -}}
  {{- $words := splitList "-" $part -}}
  {{- if has $part (list "blank-last" "blank-first" "snake") -}}
    {{- $x = 0 }}{{ $y = 0 -}}
  {{- else if eq $part "spiral" -}}
    {{- /* It ends at the top left of its innermost ring, or just below if that ring is two columns. */ -}}
    {{- $x = div (sub (min $width $height) 1) 2 -}}
    {{- $y = and (le $width $height) (eq (mod $width 2) 0) | ternary (add1 $x) $x -}}
  {{- else if and (regexMatch "^home-[0-9]+-[0-9]+$" $part) (lt (atoi (index $words 1)) $width) (lt (atoi (last $words)) $height) -}}
    {{- $x = index $words 1 | atoi }}{{ $y = last $words | atoi -}}
  {{- else if has $part (list "single-tile" "multi-tile") -}}
    {{- $metric = eq $part "multi-tile" | ternary " multi-tile" "" -}}
  {{- else if has $part (list "compact" "large") -}}
    {{- $form = print " " $part -}}
  {{- else -}}
    {{- fail (printf "in the set %s, %s is no layout, home or metric, nor compact or large" $ $part) -}}
  {{- end -}}
{{- end -}}
{{- $x = min $x (sub $width (add1 $x)) -}}
{{- $y = min $y (sub $height (add1 $y)) -}}
{{- $turned := or (gt $width $height) (and (eq $width $height) (gt $x $y)) -}}
{{- $shape := printf "%dx%d" (min $width $height) (max $width $height) -}}
{{- $row := print $shape (and (eq $shape "4x4") (ne $x $y) (not $metric) | ternary " edge" "") $metric $form -}}
{{- $isElsewhere := and (gt (add $x $y) 0) (hasKey (include "slided.tableSizes" . | fromYaml) (print $row " elsewhere")) -}}
row: {{ $row }}{{ if $isElsewhere }} elsewhere{{ end }}
key: {{ $shape }} {{ ternary $y $x $turned }} {{ ternary $x $y $turned }}{{ $metric }}{{ $form }}
{{- end -}}

{{/*
The MiB of the sets that a pod prepares: `built` once it has them all, and `peak` on the way there,
as it builds one at a time.
*/}}
{{- define "slided.tableMemory" -}}
{{- $names := .Values.tables.prepare -}}
{{- range join " " .Values.extraArgs | replace "--prepare " "--prepare=" | splitList " " -}}
  {{- if hasPrefix "--prepare=" . -}}
    {{- $names = trimPrefix "--prepare=" . | splitList "," | concat $names -}}
  {{- end -}}
{{- end -}}
{{- $sizes := include "slided.tableSizes" . | fromYaml -}}
{{- $keys := list -}}
{{- $built := 0 -}}
{{- $building := 0 -}}
{{- range $name := $names -}}
  {{- $set := include "slided.tableSet" $name | fromYaml -}}
  {{- if not (hasKey $sizes $set.row) -}}
    {{- fail (printf "there is no set %s: full tables are for 14 to 32 cells (25 in the multi-tile metric), and only some 4x4 and 5x5 sets have a compact or a large form" $name) -}}
  {{- end -}}
  {{- if not (has $set.key $keys) -}}
    {{- $keys = append $keys $set.key -}}
    {{- $built = get $sizes $set.row | first | add $built -}}
    {{- $building = get $sizes $set.row | last | max $building -}}
  {{- end -}}
{{- end -}}
built: {{ $built }}
peak: {{ add $built $building }}
{{- end -}}
