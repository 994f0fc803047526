# The service account plimsoll-shadow, which can read what a dry run needs and change nothing.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- account.yaml
- workload.yaml
- machines.yaml
