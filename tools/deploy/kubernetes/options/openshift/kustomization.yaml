# For OpenShift: the Machine API, the namespace of its own autoscaler's Lease, and the user and
# group that the project's security context constraint assigns.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target: {kind: Role|RoleBinding, namespace: kube-system}
  patch: |-
    - {op: replace, path: /metadata/namespace, value: openshift-machine-api}
- target: {kind: Deployment}
  patch: |-
    - {op: remove, path: /spec/template/spec/securityContext/runAsUser}
    - {op: remove, path: /spec/template/spec/securityContext/runAsGroup}
    - {op: remove, path: /spec/template/spec/securityContext/fsGroup}
    - op: add
      path: /spec/template/spec/containers/0/args/-
      value: --cloud-provider=openshift
    - op: add
      path: /spec/template/spec/containers/0/args/-
      value: --namespace=openshift-machine-api
- target: {kind: CronJob}
  patch: |-
    - {op: remove, path: /spec/jobTemplate/spec/template/spec/securityContext/runAsUser}
    - {op: remove, path: /spec/jobTemplate/spec/template/spec/securityContext/runAsGroup}
    - {op: remove, path: /spec/jobTemplate/spec/template/spec/securityContext/fsGroup}
    - op: add
      path: /spec/jobTemplate/spec/template/spec/containers/0/args/-
      value: --cloud-provider=openshift
    - op: add
      path: /spec/jobTemplate/spec/template/spec/containers/0/args/-
      value: --namespace=openshift-machine-api
- target: {kind: Pod}
  patch: |-
    - {op: remove, path: /spec/securityContext/runAsUser}
    - {op: remove, path: /spec/securityContext/runAsGroup}
    - {op: remove, path: /spec/securityContext/fsGroup}
