# Sends new pods to `plimsoll webhook`, in namespaces that opt in:
#
#   kubectl label namespace NAME plimsoll.io/right-sizing=enabled
#
# The Service expects a pod labelled app.kubernetes.io/name=plimsoll that runs the webhook on port
# 8443, with a certificate for plimsoll-webhook.plimsoll.svc. Put that certificate's authority in
# clientConfig.caBundle, or have it injected: see docs/guide/right-sizing.md. The pod needs the
# role in kubernetes/roles/shadow/workload.yaml, and changes no pod until its /readyz answers 200.
apiVersion: v1
kind: Service
metadata:
  name: plimsoll-webhook
  namespace: plimsoll
spec:
  selector:
    app.kubernetes.io/name: plimsoll
  ports:
  - name: https
    port: 443
    targetPort: 8443
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: plimsoll
webhooks:
- name: right-sizing.plimsoll.io
  admissionReviewVersions: [v1]
  clientConfig:
    service:
      name: plimsoll-webhook
      namespace: plimsoll
      path: /pods
  rules:
  - apiGroups: [""]
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE]
    scope: Namespaced
  # Passes read the same label, to know whose replacement pods will be resized.
  namespaceSelector:
    matchLabels:
      plimsoll.io/right-sizing: enabled
  # While the webhook is down, pods are created as they were written.
  failurePolicy: Ignore
  timeoutSeconds: 2
  # So that a sidecar which a later webhook injects is sized too.
  reinvocationPolicy: IfNeeded
  sideEffects: NoneOnDryRun
