# Right-sizing, in the pod of `live` or `shadow`. It needs two things in the namespace plimsoll:
# the TLS Secret plimsoll-webhook, and the ConfigMap plimsoll-webhook with the key prometheus-url.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- webhook.yaml
patches:
- target: {kind: Deployment, name: plimsoll}
  patch: |-
    - op: add
      path: /spec/template/spec/containers/0/args/-
      value: --prometheus-url=$(PROMETHEUS_URL)
    - op: add
      path: /spec/template/spec/containers/0/args/-
      value: --serving-cert-dir=/etc/plimsoll/tls
    - op: add
      path: /spec/template/spec/containers/0/env/-
      value:
        name: PROMETHEUS_URL
        valueFrom:
          configMapKeyRef: {name: plimsoll-webhook, key: prometheus-url}
    - op: add
      path: /spec/template/spec/containers/0/ports/-
      value: {name: webhook, containerPort: 8443}
    - op: add
      path: /spec/template/spec/containers/0/volumeMounts/-
      value: {name: tls, mountPath: /etc/plimsoll/tls, readOnly: true}
    - op: add
      path: /spec/template/spec/volumes/-
      value:
        name: tls
        secret: {secretName: plimsoll-webhook, defaultMode: 0440}
