apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plimsoll-create-groups
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plimsoll-create-groups}
subjects:
- {kind: ServiceAccount, name: plimsoll, namespace: plimsoll}
