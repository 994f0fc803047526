--- # storage
- &claim {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {storageClassName: s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
- {<<: *claim, metadata: {name: b}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: v}, spec: {capacity: {storage: 1e9}, csi: {driver: d, volumeHandle: h}}}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: s}, provisioner: d, allowedTopologies: [{matchLabelExpressions: [{key: z, values: [a]}]}]}
---
apiVersion: v1
items:
- {apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, max: {cpu: 2}, maxLimitRequestRatio: {cpu: 1.5}}]}}
- {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: h}, spec: {scaleTargetRef: {kind: Deployment, name: w}, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization}}}]}}
- {apiVersion: machine.openshift.io/v1beta1, kind: MachineSet, metadata: {name: m}, spec: {replicas: 1, template: {spec: {providerSpec: {value: {vmSize: a}}}}}}
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: cluster-autoscaler-priority-expander}
  data:
    priorities: |
      10: [".*"]
kind: List
