apiVersion: apps/v1
kind: Deployment
metadata:
  name: plimsoll
  namespace: plimsoll
spec:
  # One writer, and one mount of the volume.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: plimsoll}
  template:
    metadata:
      labels: {app.kubernetes.io/name: plimsoll}
      annotations:
        cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
    spec:
      serviceAccountName: plimsoll
      priorityClassName: plimsoll
      terminationGracePeriodSeconds: 60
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
        args: [run, --retain=30d, --max-size=7Gi]
        ports:
        - {name: metrics, containerPort: 8085}
        # Ten minutes, for an upgrade of a large file.
        startupProbe:
          httpGet: {path: /health-check, port: metrics}
          periodSeconds: 5
          failureThreshold: 120
        livenessProbe:
          httpGet: {path: /health-check, port: metrics}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /health-check, port: metrics}
          timeoutSeconds: 5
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
