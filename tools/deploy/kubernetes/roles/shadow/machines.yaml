# What is read in the cluster that has the Machines.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plimsoll-read-machines
rules:
- apiGroups: [cluster.x-k8s.io, machine.openshift.io]
  resources: [machines]
  verbs: [list, watch]
- apiGroups: [cluster.x-k8s.io, machine.openshift.io]
  resources: [machinesets]
  verbs: [list]
- apiGroups: [cluster.x-k8s.io]
  resources: [machinedeployments, machinepools]
  verbs: [list]
# Each provider has its own kind of template. Name yours, such as awsmachinetemplates, to narrow it.
- apiGroups: [infrastructure.cluster.x-k8s.io]
  resources: ["*"]
  verbs: [list]
