apiVersion: v1
kind: ServiceAccount
metadata:
  name: plimsoll
  namespace: plimsoll
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plimsoll-read-workload
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plimsoll-read-workload}
subjects:
- {kind: ServiceAccount, name: plimsoll, namespace: plimsoll}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plimsoll-read-machines
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plimsoll-read-machines}
subjects:
- {kind: ServiceAccount, name: plimsoll, namespace: plimsoll}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plimsoll-change-workload
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plimsoll-change-workload}
subjects:
- {kind: ServiceAccount, name: plimsoll, namespace: plimsoll}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plimsoll-change-machines
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plimsoll-change-machines}
subjects:
- {kind: ServiceAccount, name: plimsoll, namespace: plimsoll}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: plimsoll-read-workload
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: plimsoll-read-workload}
subjects:
- {kind: ServiceAccount, name: plimsoll, namespace: plimsoll}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: plimsoll-change-workload
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: plimsoll-change-workload}
subjects:
- {kind: ServiceAccount, name: plimsoll, namespace: plimsoll}
