# Lets live passes create and delete groups. They also need the flags of docs/guide/node-groups.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- machines.yaml
- binding.yaml
