apiVersion: v1
kind: Pod
metadata:
  name: plimsoll-toolbox
  namespace: plimsoll
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 1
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
    # It ends by itself, so that it cannot keep the volume from the autoscaler for good.
    command: [sleep, 1h]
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
