apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plimsoll-create-groups
rules:
- apiGroups: [cluster.x-k8s.io]
  resources: [machinedeployments, machinesets]
  verbs: [create, delete]
- apiGroups: [machine.openshift.io]
  resources: [machinesets]
  verbs: [create, delete]
