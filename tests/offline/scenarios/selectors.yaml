# Node selectors, node affinity and taints.

- shows: Every label of a selector must match.
  groups: {a: &labelled {capacity: {cpu: 4, memory: 16Gi, labels: "tier=ml,generation=5"}}}
  workloads:
    both: {pending: 1, selector: {tier: ml, generation: 5}}
    other-value: {pending: 1, selector: {tier: ml, generation: 6}}
    other-key: {pending: 1, selector: {tier: ml, disk: ssd}}
  verdicts:
    both: &served scale-up a pending-pods
    other-value: unhelpable a node-selector
    other-key: unhelpable a node-selector

- shows: Each operator of node affinity both accepts and refuses.
  groups: {a: *labelled}
  workloads:
    in: {pending: 1, affinity: [[tier In web ml]]}
    in-other: {pending: 1, affinity: [[tier In web]]}
    not-in: {pending: 1, affinity: [[tier NotIn web, disk NotIn ssd]]}
    not-in-own: {pending: 1, affinity: [[tier NotIn ml]]}
    exists: {pending: 1, affinity: [[tier Exists]]}
    exists-absent: {pending: 1, affinity: [[disk Exists]]}
    absent: {pending: 1, affinity: [[disk DoesNotExist]]}
    absent-present: {pending: 1, affinity: [[tier DoesNotExist]]}
    between: {pending: 1, affinity: [[generation Gt 4, generation Lt 10]]}
    greater-equal: {pending: 1, affinity: [[generation Gt 5]]}
    less-equal: {pending: 1, affinity: [[generation Lt 5]]}
    greater-text: {pending: 1, affinity: [[tier Gt 0]]}
  verdicts:
    {in: *served, not-in: *served, exists: *served, absent: *served, between: *served,
     in-other: &refused unhelpable a node-affinity, not-in-own: *refused, exists-absent: *refused,
     absent-present: *refused, greater-equal: *refused, less-equal: *refused,
     greater-text: *refused}

- shows: One term is enough, an empty term matches nothing, and preferences bind nobody.
  groups: {a: *labelled}
  workloads:
    either: {pending: 1, affinity: [[tier In web], [generation In 5]]}
    half: {pending: 1, affinity: [[tier In web, generation In 5]]}
    empty: {pending: 1, affinity: [[]]}
    with-selector: {pending: 1, selector: {tier: ml}, affinity: [[generation In 6]]}
    wishful:
      pending: 1
      spec:
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 1, preference: {matchExpressions: [{key: disk, operator: Exists}]}}
  verdicts:
    {either: *served, half: *refused, empty: *refused, with-selector: *refused, wishful: *served}

- shows: A pod that is tied to one node gets no other.
  groups: {a: {nodes: {a1: {}}}}
  workloads:
    busy: {running: {a1: 1}, cpu: 4}
    by-label: {pending: 1, selector: {kubernetes.io/hostname: a1}}
    by-field:
      pending: 1
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a1]}]}]
    any-host: {pending: 1, affinity: [[kubernetes.io/hostname Exists, kubernetes.io/hostname NotIn a1]]}
  verdicts: {by-label: unhelpable a node-selector, by-field: *refused, any-host: *served}

- shows: A toleration must match the key, the value and the effect.
  groups:
    a: {capacity: {cpu: 4, memory: 16Gi, taints: "team=ml:NoSchedule,spot:PreferNoSchedule"}}
  workloads:
    exact: {pending: 1, tolerations: ["team=ml:NoSchedule"]}
    any-value: {pending: 1, tolerations: ["team:NoSchedule"]}
    any-effect: {pending: 1, tolerations: [{key: team, value: ml}]}
    anything: {pending: 1, tolerations: [{operator: Exists}]}
    none: {pending: 1}
    other-key: {pending: 1, tolerations: [spot]}
    other-value: {pending: 1, tolerations: [team=web]}
    no-value: {pending: 1, tolerations: [{key: team}]}
    other-effect: {pending: 1, tolerations: ["team=ml:NoExecute"]}
  verdicts:
    {exact: *served, any-value: *served, any-effect: *served, anything: *served,
     none: &repelled unhelpable a untolerated-taint, other-key: *repelled, other-value: *repelled,
     no-value: *repelled, other-effect: *repelled}

- shows: Every hard taint must be tolerated.
  groups: {a: {capacity: {cpu: 4, memory: 16Gi, taints: "one:NoSchedule,two:NoExecute"}}}
  workloads: {half: {pending: 1, tolerations: [one]}, both: {pending: 1, tolerations: [one, two]}}
  verdicts: {half: *repelled, both: *served}

- shows: One pass grows every group that is needed, and says why each other could not help.
  groups:
    web: {capacity: {cpu: 4, memory: 16Gi, labels: tier=web}}
    ml: {capacity: {cpu: 8, memory: 32Gi, labels: tier=ml, taints: "ml:NoSchedule"}}
    idle: {}
  workloads:
    front: {pending: 5, selector: {tier: web}}
    trainer: {pending: 3, cpu: 8, tolerations: [ml]}
    misfit: {pending: 1, cpu: 6, selector: {kubernetes.io/os: linux}}
  scale-up: {web: 2, ml: 3}
  verdicts:
    misfit:
      - unhelpable web insufficient-resource
      - unhelpable ml untolerated-taint
      - unhelpable idle insufficient-resource
