# One proof, shared among 64 pods. Put your board and image in, and name a claim that every node can
# write to. When the Job is complete, the same command without --part prints the solution.
apiVersion: batch/v1
kind: Job
metadata:
  name: slided-prove
spec:
  completionMode: Indexed
  # The N of --part, below.
  completions: 64
  parallelism: 8
  # A share that fails with status 3, as after a read error on the claim, goes on from the journal.
  backoffLimitPerIndex: 5
  # A claim that no pod can write to fails every share at once. This ends the Job before all 64 have tried.
  maxFailedIndexes: 7
  podFailurePolicy:
    rules:
      # An eviction costs only the part that was being searched.
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
      # An unsolvable board, or a journal that is of another or contradicts itself, would fail again.
      - action: FailJob
        onExitCodes:
          operator: In
          values: [1, 2]
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        # Many shared volumes ignore fsGroup. If pods log "cannot write to the journal", name a group
        # that may write to the claim here, or its owner in runAsUser.
        supplementalGroups: []
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: prove
          image: slided:0.3.0
          args:
            - prove
            - 11 18 3 19 4/9 17 13 6 24/2 14 23 22 21/15 16 7 5 8/10 12 20 1 0
            - --journal=/var/lib/slided/journal
            - --part=$(SHARE)/64
            - --workers=2
          env:
            - name: SHARE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
          resources:
            requests:
              cpu: "2"
              memory: 3Gi
            limits:
              memory: 3Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # The image keeps its tables here too, so later pods load what the first ones built.
            - name: shared
              mountPath: /var/lib/slided
      volumes:
        - name: shared
          persistentVolumeClaim:
            claimName: slided-prove
