# An idle pod with the volume and no credentials, for `why` and `backup` while no other runs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- pod.yaml
