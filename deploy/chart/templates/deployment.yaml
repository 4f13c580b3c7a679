{{- if and .Values.tls.verifyClients (not .Values.tls.secretName) }}
{{- fail "tls.verifyClients needs tls.secretName" }}
{{- end }}
{{- if and .Values.tables.chownImage (not .Values.tables.claimName) }}
{{- fail "tables.chownImage needs tables.claimName" }}
{{- end }}
{{- $tables := include "slided.tableMemory" . | fromYaml }}
{{- with (.Values.resources.limits).memory }}
{{- /* A claim may hold the sets already, and then no pod builds them. */}}
{{- $needed := empty $.Values.tables.claimName | ternary $tables.peak $tables.built }}
{{- if lt (include "slided.quantity" . | float64) (mulf $needed 0x1p20) }}
{{- fail (printf "the sets to prepare need %v MiB, which is more than resources.limits.memory" $needed) }}
{{- end }}
{{- end }}
{{- /* `helm upgrade --reuse-values` brings no default for a value that the installed chart lacks. */}}
{{- $preStopSeconds := .Values.preStopSeconds | default 65 | int }}
{{- $security := dict "runAsNonRoot" true "runAsUser" 65532 "runAsGroup" 65532 "fsGroup" 65532
      "fsGroupChangePolicy" "OnRootMismatch" "seccompProfile" (dict "type" "RuntimeDefault") }}
{{- range $field, $value := .Values.podSecurityContext }}
{{- $security = set $security $field $value }}
{{- end }}
{{- $exitSeconds := 5 -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "slided.name" . }}
  labels: {{- include "slided.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ int .Values.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "slided.selector" . | nindent 6 }}
  # A new pod proves itself before an old one stops, and clients, which look a name up at most every 30 s, can find it.
  minReadySeconds: 35
  strategy:
    # Two waves, so that all of a rollout's table builds fit in the autoscaler's delay.
    rollingUpdate:
      maxSurge: 50%
      maxUnavailable: 0
  template:
    metadata:
      labels: {{- include "slided.labels" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      # A Service named slided would otherwise add variables with the daemon's own prefix.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add $preStopSeconds .Values.drainSeconds $exitSeconds }}
      securityContext: {{- toYaml $security | nindent 8 }}
      {{- with .Values.tables.chownImage }}
      # By default, the kubelet does not apply fsGroup to a CSI volume that is ReadWriteMany.
      initContainers:
        - name: chown
          image: {{ quote . }}
          command: [chown]
          args: ["{{ int $security.runAsUser }}:{{ int $security.runAsGroup }}", /var/lib/slided]
          resources:
            limits: {cpu: 100m, memory: 64Mi}
          securityContext:
            runAsNonRoot: false
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [CHOWN]
          volumeMounts:
            - name: tables
              mountPath: /var/lib/slided
      {{- end }}
      containers:
        - name: slided
          image: {{ print .Values.image.repository ":" (.Values.image.tag | default .Chart.AppVersion) | quote }}
          args:
            - serve
            - --workers={{ include "slided.workers" . }}
            - --cache-mb={{ int .Values.cacheMb }}
            - --max-jobs={{ int .Values.maxJobs }}
            - --max-connections={{ int .Values.maxConnections }}
            - --max-connection-age={{ int .Values.maxConnectionAgeSeconds }}s
            - --drain-time={{ int .Values.drainSeconds }}s
            - --table-dir=/var/lib/slided
            {{- range .Values.tables.prepare }}
            - --prepare={{ . }}
            {{- end }}
            {{- if .Values.tls.secretName }}
            - --tls-cert=/etc/slided/tls/tls.crt
            - --tls-key=/etc/slided/tls/tls.key
            {{- end }}
            {{- if .Values.tls.verifyClients }}
            - --tls-client-ca=/etc/slided/tls/ca.crt
            {{- end }}
            {{- if .Values.tokens.secretName }}
            - --token-file=/etc/slided/tokens/tokens
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          # A flag wins over its variable, so extraArgs can replace these.
          env:
            - name: SLIDED_LISTEN
              value: 0.0.0.0:50051
            - name: SLIDED_ADMIN_LISTEN
              value: 0.0.0.0:9090
            - name: SLIDED_LOG_FORMAT
              value: json
            {{- if not (.Values.resources.limits).memory }}
            # The daemon's default is a share of the memory limit, which the other budgets have taken already.
            - name: SLIDED_TABLE_MB
              value: {{ include "slided.tableBudget" . | quote }}
            {{- end }}
          ports:
            - name: grpc
              containerPort: 50051
            - name: admin
              containerPort: 9090
          # The kubelet speaks no TLS, so probes use the admin port. None of them waits for tables.
          startupProbe:
            grpc:
              port: 9090
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 60
          readinessProbe:
            grpc:
              port: 9090
              service: slided.v1.SolverService
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            grpc:
              port: 9090
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # SIGTERM closes the listener at once. Until then the pod serves outside the Services, for the clients
            # that know no other. Nothing else protects them: a disruption budget ignores minReadySeconds.
            preStop:
              sleep:
                seconds: {{ $preStopSeconds }}
          resources: {{- empty .Values.resources | ternary (include "slided.resources" .) (toYaml .Values.resources) | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tables
              mountPath: /var/lib/slided
            {{- range $name := list "tls" "tokens" }}
            {{- if (get $.Values $name).secretName }}
            - name: {{ $name }}
              mountPath: /etc/slided/{{ $name }}
              readOnly: true
            {{- end }}
            {{- end }}
      volumes:
        - name: tables
          {{- with .Values.tables.claimName }}
          persistentVolumeClaim:
            claimName: {{ quote . }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- range $name := list "tls" "tokens" }}
        {{- with (get $.Values $name).secretName }}
        - name: {{ $name }}
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "slided.selector" . | nindent 14 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
