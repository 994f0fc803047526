# `plimsoll run --dry-run`, with an account that can only read. See docs/guide/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../roles/shadow
- ../parts/loop
patches:
# It preempts no pod, and does not keep the real autoscaler from removing its node.
- target: {kind: Deployment, name: plimsoll}
  patch: |-
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --dry-run}
    - {op: replace, path: /spec/template/spec/serviceAccountName, value: plimsoll-shadow}
    - {op: remove, path: /spec/template/spec/priorityClassName}
    - op: replace
      path: /spec/template/metadata/annotations/cluster-autoscaler.kubernetes.io~1safe-to-evict
      value: "true"
