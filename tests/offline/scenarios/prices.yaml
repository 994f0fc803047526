# What a group's nodes cost, and the price expander.

- shows: The cheapest way to hold the pods wins, and a group without a price ranks last.
  flags: [--expander=price, --prices=prices.csv]
  files: {prices.csv: "type,price\nsmall,0.25\nLARGE,0.75\n"}
  groups:
    small: {capacity: {cpu: 4, memory: 16Gi, labels: node.kubernetes.io/instance-type=small}}
    large: {capacity: {cpu: 16, memory: 64Gi, labels: node.kubernetes.io/instance-type=Large}}
    unknown: {capacity: {cpu: 16, memory: 64Gi}}
  workloads: {web: {pending: 4, cpu: 4}}
  prices: {small: 0.25 small, large: 0.75 large, unknown: "- -"}
  scale-up: {large: 1}
  steps: {large: [1 price large 1, 1 price small 0, 1 price unknown 0]}
  sql:
    SELECT score FROM expander_steps ORDER BY node_group: [0.75, 1.0, "-"]
    SELECT hourly_cost, substr(detail, -23) FROM decisions: 0.75 that costs 0.75 an hour
    SELECT note FROM group_prices WHERE hourly_price IS NULL: nothing says what instance type it has
  then:
    - files: {prices.csv: "type,price\nsmall,0.125\nlarge,0.75\n"}
      scale-up: {small: 4}
      sql:
        SELECT hourly_price, first_run, last_run FROM group_prices WHERE source_key = 'small' ORDER BY 2:
          [0.25 1 1, 0.125 2 -]
        SELECT hourly_cost FROM decisions: [0.75, 0.5]

- shows: An option that holds only some of the pods is priced for all of them.
  flags: [--expander=price]
  groups:
    capped: {max: 1, annotations: {plimsoll.io/hourly-price: "0.30"}}
    roomy: {annotations: {plimsoll.io/hourly-price: "$0.25"}}
  workloads: {web: {pending: 4, cpu: 4}}
  scale-up: {roomy: 4}
  sql: {SELECT score FROM expander_steps ORDER BY node_group: [1.2, 1.0]}

- shows: An annotation beats the file, a type beats a pattern, and spot nodes take spot prices.
  flags: [--prices=prices.yaml]
  files:
    prices.yaml: |
      m5.xlarge: {price: 0.2, spot: 0.08}
      m5.large: 0.1
      "m5.*": {per_core: 0.03, per_gib: 0.005, per_gpu: 1}
      "*": 9
  groups:
    plain: {capacity: {cpu: 4, memory: 16Gi, labels: node.kubernetes.io/instance-type=m5.xlarge}}
    spot: {capacity: {cpu: 4, memory: 16Gi, labels: "node.kubernetes.io/instance-type=m5.xlarge,cluster.x-k8s.io/interruptible="}}
    no-spot-row: {capacity: {cpu: 2, memory: 8Gi, labels: "node.kubernetes.io/instance-type=m5.large,karpenter.sh/capacity-type=spot"}}
    custom: {capacity: {cpu: 6, memory: 10Gi, gpu-count: 2, gpu-type: nvidia.com/gpu, labels: node.kubernetes.io/instance-type=m5.odd}}
    machine-api: {api: openshift, template: {spec: {providerSpec: {value: {instanceType: m5.large}}}}}
    annotated: {annotations: {plimsoll.io/hourly-price: "0"}}
    typo: {annotations: {plimsoll.io/hourly-price: "cheap"}}
    untyped: {}
  prices:
    plain: 0.2 m5.xlarge
    spot: 0.08 m5.xlarge
    no-spot-row: 0.1 m5.large
    custom: 2.23 m5.*
    annotated: 0.0 plimsoll.io/hourly-price
    typo: "- plimsoll.io/hourly-price"
    untyped: 9.0 *
  then:
    - flags: [--prices=prices.yaml, --cloud-provider=openshift]
      prices: {machine-api: 0.1 m5.large}

- shows: GCE groups are priced by their machine type, custom ones by rates.
  flags: [--expander=price, --prices=prices.csv]
  files: {prices.csv: "type,price,spot,per core\nn1-standard-4,0.19,0.04,\ncustom-*,,,0.03\n"}
  migs:
    regular: {type: n1-standard-4}
    spot: {type: n1-standard-4, properties: {scheduling: {provisioningModel: SPOT}}, nodes: {spot-1: {}}}
    custom: {type: custom-2-8192}
  workloads: {web: {pending: 1}, busy: {running: {spot-1: 1}, cpu: 4}}
  prices: {regular: 0.19 n1-standard-4, spot: 0.04 n1-standard-4, custom: 0.06 custom-*}
  scale-up: {spot: 1}

- shows: Without any price the expander keeps every option, and says so.
  flags: ["--expander=price,least-nodes"]
  groups: {a: {}, b: {capacity: {cpu: 16, memory: 64Gi}}}
  workloads: {web: {pending: 4, cpu: 4}}
  prices: {a: "- -", b: "- -"}
  scale-up: {b: 1}
  warnings: [the price expander ranks no group]

- shows: A removal says what it saves.
  flags: [--scale-down-unneeded-time=0s]
  groups: {a: {annotations: {plimsoll.io/hourly-price: "0.5"}, nodes: {a1: {}}}}
  sql: {"SELECT hourly_cost, substr(detail, -22) FROM decisions": -0.5 that saves 0.5 an hour}

- shows: A rate that is missing makes nothing free.
  flags: [--prices=prices.csv]
  files: {prices.csv: "type,per_core,per_gpu,spot_per_core\ngpu,0.25,2,0.125\n*,0.25,,\n"}
  groups:
    spot: {capacity: {cpu: 4, memory: 1Gi, gpu-count: 2, gpu-type: nvidia.com/gpu,
                      labels: "node.kubernetes.io/instance-type=gpu,karpenter.sh/capacity-type=spot"}}
    other: {capacity: {cpu: 4, memory: 1Gi, gpu-count: 2, gpu-type: nvidia.com/gpu}}
  prices: {spot: 4.5 gpu, other: "- *"}
  sql:
    SELECT note FROM group_prices ORDER BY node_group:
      - its nodes have GPUs, and its row has no rate for them
      - its row has no spot_per_gpu, so the regular one stands in
