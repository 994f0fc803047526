# Adds the service account plimsoll, which can also act.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../shadow
- account.yaml
- workload.yaml
- machines.yaml
