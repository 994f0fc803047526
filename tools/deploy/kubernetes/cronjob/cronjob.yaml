apiVersion: batch/v1
kind: CronJob
metadata:
  name: plimsoll
  namespace: plimsoll
spec:
  schedule: "* * * * *"
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 50
  successfulJobsHistoryLimit: 1
  failedJobsHistoryLimit: 3
  jobTemplate:
    spec:
      # The next minute's pass is the retry, and settles whatever the deadline cuts short.
      backoffLimit: 0
      activeDeadlineSeconds: 600
      template:
        metadata:
          labels: {app.kubernetes.io/name: plimsoll}
          annotations:
            cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
        spec:
          restartPolicy: Never
          serviceAccountName: plimsoll
          priorityClassName: plimsoll
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            fsGroup: 65532
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          tolerations:
          - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
          - {key: node-role.kubernetes.io/master, effect: NoSchedule}
          containers:
          - name: plimsoll
            image: plimsoll
            args: [reconcile, --retain=30d, --max-size=7Gi]
            env:
            - {name: PLIMSOLL_DB, value: /var/lib/plimsoll/plimsoll.db}
            - {name: TMPDIR, value: /tmp}
            resources:
              requests: {cpu: 100m, memory: 256Mi}
            securityContext:
              allowPrivilegeEscalation: false
              capabilities: {drop: [ALL]}
              readOnlyRootFilesystem: true
            volumeMounts:
            - {name: record, mountPath: /var/lib/plimsoll}
            - {name: scratch, mountPath: /tmp}
          volumes:
          - name: record
            persistentVolumeClaim: {claimName: plimsoll}
          # For SQLite's temporary files, such as the copies that replay and doctor work on.
          - name: scratch
            emptyDir: {}
