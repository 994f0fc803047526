# The storage class must give a block device: SQLite is not safe on a network file system.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: plimsoll
  namespace: plimsoll
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi
