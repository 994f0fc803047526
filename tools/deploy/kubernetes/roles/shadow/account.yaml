apiVersion: v1
kind: Namespace
metadata:
  name: plimsoll
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: plimsoll-shadow
  namespace: plimsoll
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plimsoll-shadow-read-workload
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plimsoll-read-workload}
subjects:
- {kind: ServiceAccount, name: plimsoll-shadow, namespace: plimsoll}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plimsoll-shadow-read-machines
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plimsoll-read-machines}
subjects:
- {kind: ServiceAccount, name: plimsoll-shadow, namespace: plimsoll}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plimsoll-shadow-compare
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plimsoll-compare}
subjects:
- {kind: ServiceAccount, name: plimsoll-shadow, namespace: plimsoll}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: plimsoll-shadow-read-workload
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: plimsoll-read-workload}
subjects:
- {kind: ServiceAccount, name: plimsoll-shadow, namespace: plimsoll}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: plimsoll-shadow-compare
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: plimsoll-compare}
subjects:
- {kind: ServiceAccount, name: plimsoll-shadow, namespace: plimsoll}
