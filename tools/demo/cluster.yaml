# An example cluster, cut down to the fields that matter: three node groups at zero, and six pods
# that wait for a node.
apiVersion: v1
kind: List
items:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineDeployment
    metadata:
      name: spot-small
      namespace: fleet
      annotations:
        cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "10"
        plimsoll.io/hourly-price: "0.07"
        # The dialects disagree about memory, and the upstream key wins. Only the old one has CPUs.
        capacity.cluster-autoscaler.kubernetes.io/memory: 8Gi
        machine.openshift.io/memoryMb: "16384"
        machine.openshift.io/vCPU: "4"
    spec:
      clusterName: shop
      replicas: 0 # the demo raises this

  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineDeployment
    metadata:
      name: spot-large
      namespace: fleet
      annotations:
        cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "4"
        plimsoll.io/hourly-price: "0.31"
        capacity.cluster-autoscaler.kubernetes.io/cpu: "16"
        capacity.cluster-autoscaler.kubernetes.io/memory: 64Gi
    spec: {clusterName: shop, replicas: 0}

  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineDeployment
    metadata:
      name: on-demand
      namespace: fleet
      annotations:
        cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "10"
        plimsoll.io/hourly-price: "0.10"
        capacity.cluster-autoscaler.kubernetes.io/cpu: "2"
        capacity.cluster-autoscaler.kubernetes.io/memory: 4Gi
    spec: {clusterName: shop, replicas: 0}

  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: cluster-autoscaler-priority-expander, namespace: kube-system}
    data:
      priorities: |
        50: [spot-.*]
        10: [on-demand]

  # Every new node will run this first.
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: logs, namespace: kube-system}
    spec:
      template:
        spec:
          containers:
            - {name: logs, resources: {requests: {cpu: 200m, memory: 256Mi}}}

  - &checkout
    apiVersion: v1
    kind: Pod
    metadata: {name: checkout-1, namespace: shop, creationTimestamp: "2026-03-01T08:59:00Z"}
    spec:
      containers:
        - {name: checkout, resources: {requests: {cpu: 1500m, memory: 3Gi}}}
    status:
      phase: Pending
      conditions:
        - {type: PodScheduled, status: "False", reason: Unschedulable}
  - <<: *checkout
    metadata: {name: checkout-2, namespace: shop, creationTimestamp: "2026-03-01T08:59:00Z"}
  - <<: *checkout
    metadata: {name: checkout-3, namespace: shop, creationTimestamp: "2026-03-01T08:59:00Z"}
  - <<: *checkout
    metadata: {name: checkout-4, namespace: shop, creationTimestamp: "2026-03-01T08:59:00Z"}
  - <<: *checkout
    metadata: {name: checkout-5, namespace: shop, creationTimestamp: "2026-03-01T08:59:00Z"}
  - <<: *checkout
    metadata: {name: checkout-6, namespace: shop, creationTimestamp: "2026-03-01T08:59:00Z"}
