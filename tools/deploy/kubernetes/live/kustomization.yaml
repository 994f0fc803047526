# `plimsoll run`, acting on the cluster. See docs/guide/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../roles/live
- ../parts/priority
- ../parts/loop
