# AN EXAMPLE for Cluster API. docs/guide/node-groups.md has the columns for OpenShift and GCE.
- {type: example-small, copy: workers, template: workers-small, cpu: 2, memory: 8Gi}
- {type: example-large, copy: workers, template: workers-large, cpu: 16, memory: 64Gi, max: 10}
