# The other things that describe a node before there is one: the infrastructure template, the
# group's spec, and defaults.

- shows: The infrastructure template is the base, and annotations override it resource by resource.
  groups:
    a:
      openshift: {vCPU: 8}
      infrastructure:
        capacity: {cpu: "2", memory: 4Gi, example.com/fpga: "3"}
        nodeInfo: {architecture: arm64, operatingSystem: windows}
  workloads:
    web: {pending: 4, selector: {kubernetes.io/arch: arm64}, requests: {example.com/fpga: 1}}
  scale-up: {a: 2}
  templates:
    a:
      cpu: [8000 openshift-annotation used, 2000 infrastructure-template overridden]
      memory: 4294967296 infrastructure-template used
      label:kubernetes.io/arch: [arm64 infrastructure-template used, amd64 default overridden]
      label:kubernetes.io/os: [windows infrastructure-template used, linux default overridden]

- shows: A v1beta1 reference finds its template, and one without nodeInfo keeps the default labels.
  groups: {a: {api: cluster.x-k8s.io/v1beta1, infrastructure: {capacity: {cpu: 2, memory: 4Gi}}}}
  workloads: {web: {pending: 3, selector: {kubernetes.io/os: linux, kubernetes.io/arch: amd64}}}
  scale-up: {a: 2}

- shows: A bad quantity in the infrastructure template skips only itself.
  groups: {a: {infrastructure: {capacity: {cpu: "2", memory: 4Gi, example.com/fpga: many}}}}
  workloads: {web: {pending: 1}}
  scale-up: {a: 1}
  templates: {a: {example.com/fpga: "- infrastructure-template invalid"}}

- shows: A template of the same name in another namespace is not the group's.
  groups:
    a: {capacity: {}}
    twin: {name: a, namespace: other, max: 0, infrastructure: {capacity: {cpu: 2, memory: 4Gi}}}
  faults: {a: no-template}

- shows: Only the labels that Cluster API propagates reach the template.
  groups:
    a:
      template:
        metadata:
          labels:
            node-role.kubernetes.io/worker: "yes"
            team.node-restriction.kubernetes.io/owner: data
            node.cluster.x-k8s.io/pool: blue
            notnode.cluster.x-k8s.io/pool: red
            tier: ml
  templates:
    a:
      label:node-role.kubernetes.io/worker: yes group-spec used
      label:team.node-restriction.kubernetes.io/owner: data group-spec used
      label:node.cluster.x-k8s.io/pool: blue group-spec used
      label:notnode.cluster.x-k8s.io/pool: []
      label:tier: []

- shows: An annotation replaces the spec's label, and its taint of the same key and effect.
  groups:
    a:
      capacity:
        {cpu: 4, memory: 16Gi, labels: node.cluster.x-k8s.io/pool=green, taints: "team=b:NoSchedule"}
      template:
        metadata: {labels: {node.cluster.x-k8s.io/pool: blue}}
        spec:
          taints:
            - {key: team, value: a, effect: NoSchedule}
            - {key: team, value: a, effect: NoExecute}
  templates:
    a:
      label:node.cluster.x-k8s.io/pool: [green upstream-annotation used, blue group-spec overridden]
      taint:team:
        - b:NoSchedule upstream-annotation used
        - a:NoSchedule group-spec overridden
        - a:NoExecute group-spec used

- shows: The default architecture comes from the environment, if it is a known one.
  groups: {a: {}}
  workloads: {web: {pending: 1, selector: {kubernetes.io/arch: arm64}}}
  scale-up: {}
  templates: {a: {pods: 110 default used, "label:kubernetes.io/os": linux default used}}
  then:
    - env: {CAPI_SCALE_ZERO_DEFAULT_ARCH: arm64}
      scale-up: {a: 1}
    - env: {CAPI_SCALE_ZERO_DEFAULT_ARCH: vax}
      templates: {a: {"label:kubernetes.io/arch": amd64 default used}}

- shows: A declared zone also answers to the beta label.
  groups: {a: {capacity: {cpu: 4, memory: 16Gi, labels: topology.kubernetes.io/zone=east}}}
  workloads: {web: {pending: 1, selector: {failure-domain.beta.kubernetes.io/zone: east}}}
  scale-up: {a: 1}

- shows: A declared startup taint keeps no pod away.
  groups:
    a:
      capacity:
        cpu: 4
        memory: 16Gi
        taints: startup-taint.cluster-autoscaler.kubernetes.io/cni:NoSchedule,agent:NoSchedule
  workloads: {web: {pending: 1}}
  verdicts: {web: unhelpable a untolerated-taint}
  then:
    - flags: [--startup-taint=agent]
      scale-up: {a: 1}
