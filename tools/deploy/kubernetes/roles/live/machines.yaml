# What is changed in the cluster that has the Machines. No Machine is ever deleted directly.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plimsoll-change-machines
rules:
- apiGroups: [cluster.x-k8s.io, machine.openshift.io]
  resources: [machines, machinesets]
  verbs: [get, patch]
- apiGroups: [cluster.x-k8s.io]
  resources: [machinedeployments, machinepools]
  verbs: [get, patch]
