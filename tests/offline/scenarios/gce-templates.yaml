# Templates from instance templates and their kube-env. The amounts are worked out separately, from the
# formulas in docs/guide/gce.md.

- shows: AUTOSCALER_ENV_VARS comes first, and the old variables are recorded as overridden.
  migs:
    a:
      env: |
        AUTOSCALER_ENV_VARS: node_labels=a=b,c=d;node_taints='x=y:NoSchedule'
        NODE_LABELS: a=z,only=old
  workloads:
    plain: {pending: 1, cpu: 100m}
    tolerant: {pending: 1, cpu: 100m, selector: {a: b}, tolerations: [x]}
    old: {pending: 1, cpu: 100m, selector: {only: old}, tolerations: [x]}
  templates:
    a:
      label:a: [b autoscaler-env-vars used, z kube-env overridden]
      label:c: d autoscaler-env-vars used
      label:only: old kube-env overridden
      taint:x: y:NoSchedule autoscaler-env-vars used
  verdicts:
    plain: unhelpable a untolerated-taint
    tolerant: scale-up a pending-pods
    old: unhelpable a node-selector

- shows: A malformed AUTOSCALER_ENV_VARS is recorded, and the old variables serve.
  migs:
    a:
      env: |
        AUTOSCALER_ENV_VARS: node_labels;node_taints=a=b:c
        NODE_LABELS: pool=old
        NODE_TAINTS: 'k=:NoExecute'
        KUBELET_TEST_ARGS: --v=2 --kube-reserved=cpu=100m,memory=1Gi --other=cpu=9
  templates:
    a:
      template: "- autoscaler-env-vars invalid"
      label:pool: old kube-env used
      taint:k: ":NoExecute kube-env used"
      taint:a: []
      reserved:cpu: 100 kube-env used
      allocatable:cpu: 900 kube-env used
  faults: {}
  warnings: ['ignoring AUTOSCALER_ENV_VARS: node_labels has no "="']
  sql:
    SELECT source_key, note FROM template_sources WHERE field = 'label:pool':
      'NODE_LABELS AUTOSCALER_ENV_VARS is malformed: node_labels has no "="'

- shows: A bad list or value in kube-env fails its template by name, and stops no other group.
  migs:
    label: {env: "AUTOSCALER_ENV_VARS: node_labels=ab,c=d\nNODE_LABELS: pool=old"}
    taint: {env: "NODE_TAINTS: key:NoSchedule"}
    os: {env: "AUTOSCALER_ENV_VARS: os=plan9"}
    ssds: {env: "AUTOSCALER_ENV_VARS: ephemeral_storage_local_ssd_count=1"}
    yaml: {env: "A: 'unclosed"}
    valueless: {properties: {metadata: {items: [{key: kube-env}]}}}
    untyped: {type: n9-unheard-of}
    none: {env: false}
    good: {env: "AUTOSCALER_ENV_VARS: node_labels=\nNODE_LABELS: broken"}
  workloads: {web: {pending: 1, cpu: 100m}}
  scale-up: {good: 1}
  faults: {label: &bad invalid-template, taint: *bad, os: *bad, ssds: *bad, yaml: *bad,
           valueless: *bad, untyped: *bad, none: *bad}
  templates: {label: {label:ab: "- autoscaler-env-vars invalid", label:pool: old kube-env overridden}}
  warnings:
    - 'label is skipped: node_labels is "ab": not KEY=VALUE'
    - 'NODE_TAINTS is "key:NoSchedule": not KEY=VALUE:Effect'
    - 'os is "plan9"'
    - the template attaches 0 local SSDs
    - 'kube-env: line 1 is not valid YAML'
    - it has no text for a value
    - 'machineType is "n9-unheard-of": it is not in the snapshot'
    - 'instanceTemplate is "none": it is not in the snapshot'

- shows: A value that swallows later variables fails its template, and none of it is kept.
  migs:
    quote: {env: "NODE_LABELS: 'a=b\nKUBELET_KEY: c2VjcmV0\nOTHER: x'"}
    indent: {env: "AUTOSCALER_ENV_VARS: >-\n  node_labels=a=b\n  KUBELET_KEY: c2VjcmV0"}
    good: {env: "AUTOSCALER_ENV_VARS: 'other={a: b};node_labels=a=b,\n  c=d'"}
  faults: {quote: invalid-template, indent: invalid-template}
  warnings: [the value for node_labels seems to run on into another variable]
  sql: {"SELECT count(*) FROM document_log WHERE instr(body, 'c2VjcmV0')": ["0"]}

- shows: Each name falls back by itself, an empty one means none, and repeats merge.
  migs:
    a:
      env: |
        AUTOSCALER_ENV_VARS: node_taints=; kube_reserved="cpu=200m";kube_reserved=cpu=300m,memory=1Gi;
        NODE_LABELS: pool=old
        NODE_TAINTS: x=y:NoSchedule
    nulls: {env: "AUTOSCALER_ENV_VARS: null\nNODE_LABELS: ~\nNODE_TAINTS: null"}
    b:
      env: |
        AUTOSCALER_ENV_VARS: node_labels=a=1,b=1;node_taints=s=1:NoSchedule;node_labels=b=2;node_taints=t=u:odd
  templates:
    a:
      label:pool: old kube-env used
      taint:x: y:NoSchedule kube-env overridden
      reserved:cpu: [200 autoscaler-env-vars used, 300 autoscaler-env-vars overridden]
      reserved:memory: 1073741824 autoscaler-env-vars overridden
      allocatable:cpu: 800 autoscaler-env-vars used
    b:
      label:a: 1 autoscaler-env-vars used
      label:b: [1 autoscaler-env-vars overridden, 2 autoscaler-env-vars used]
      taint:s: 1:NoSchedule autoscaler-env-vars used
      taint:t: u:odd autoscaler-env-vars used
    nulls: {template: []}
  faults: {}
  sql:
    SELECT note FROM template_sources WHERE field = 'label:pool': AUTOSCALER_ENV_VARS has no node_labels

- shows: Without an arch or a reserve, defaults serve and the template says so.
  migs:
    a: {type: n1-standard-4, env: "AUTOSCALER_ENV_VARS: os_distribution=cos;arch=;os=linux"}
  templates:
    a:
      label:kubernetes.io/arch: amd64 default used
      label:kubernetes.io/os: [linux autoscaler-env-vars used, linux default overridden]
      label:node.kubernetes.io/instance-type: n1-standard-4 machine-type used
      label:topology.kubernetes.io/zone: us-central1-a group-spec used
      label:topology.kubernetes.io/region: us-central1 group-spec used
      cpu: 4000 machine-type used
      memory: 15742397318 machine-type used
      pods: 110 default used
      allocatable:cpu: 4000 default used
      allocatable:memory: 15742397318 default used
      eviction:memory: []
  sql:
    SELECT DISTINCT note FROM template_sources WHERE field GLOB 'allocatable:*':
      kube-env has no reserve, so allocatable equals capacity

- shows: Allocatable is capacity less the reserve and the eviction threshold.
  migs:
    usual:
      type: n1-standard-4
      env: "AUTOSCALER_ENV_VARS: kube_reserved=cpu=1,memory=1Gi,ephemeral-storage=10Gi,pid=9"
      properties: &disk {disks: [{boot: true, initializeParams: {diskSizeGb: "100"}}]}
    own:
      type: n1-standard-4
      env: "AUTOSCALER_ENV_VARS: kube_reserved=cpu=-1;evictionHard=memory.available=1Gi,nodefs.available=lots"
      properties: *disk
    malformed: {type: n1-standard-4, env: "AUTOSCALER_ENV_VARS: kube_reserved=cpu=1,memory"}
  templates:
    usual:
      allocatable:cpu: 3000 autoscaler-env-vars used
      allocatable:memory: 14563797894 autoscaler-env-vars used
      ephemeral-storage: 101136648372 infrastructure-template used
      allocatable:ephemeral-storage: 80285565295 autoscaler-env-vars used
      reserved:pid: []
    own:
      reserved:cpu: "- autoscaler-env-vars invalid"
      allocatable:cpu: 4000 autoscaler-env-vars used
      allocatable:memory: 14668655494 autoscaler-env-vars used
      eviction:ephemeral-storage: [10113664837 default used, "- autoscaler-env-vars invalid"]
    malformed: {allocatable:cpu: 4000 default used, allocatable:memory: 15742397318 default used}
  faults: {}

- shows: The image and the machine type decide the memory and the disk that a node shows.
  migs:
    ubuntu: {type: n2-custom-2-8192-ext, env: "AUTOSCALER_ENV_VARS: os_distribution=ubuntu_containerd", properties: *disk}
    arm: {type: e2-custom-small-2048, env: "AUTOSCALER_ENV_VARS: arch=arm64", properties: *disk}
    windows: {env: "AUTOSCALER_ENV_VARS: os=windows;os_distribution=windows_ltsc", properties: *disk}
    blocked: {env: "AUTOSCALER_ENV_VARS: BLOCK_EPH_STORAGE_BOOT_DISK=true", properties: *disk}
    ssds:
      env: "AUTOSCALER_ENV_VARS: ephemeral_storage_local_ssd_count=2"
      properties: {disks: [&ssd {type: SCRATCH, initializeParams: {diskType: local-ssd}}, *ssd, *ssd]}
  templates:
    ubuntu: {cpu: 2000 machine-type used, memory: 8344215487 machine-type used, ephemeral-storage: 103775368904 infrastructure-template used}
    arm: {cpu: 2000 machine-type used, memory: 2085186483 machine-type used, ephemeral-storage: 101069539508 infrastructure-template used}
    windows: {memory: 17179869184 machine-type used, ephemeral-storage: 107241790032 infrastructure-template used}
    blocked: {ephemeral-storage: 101136648372 infrastructure-template overridden, allocatable:ephemeral-storage: []}
    ssds: {ephemeral-storage: 791251738624 autoscaler-env-vars used}

- shows: GPUs, extended resources, spot labels and options come from the instance template.
  migs:
    gpu:
      properties:
        scheduling: {provisioningModel: SPOT, preemptible: true}
        guestAccelerators:
          - {acceleratorType: zones/z/acceleratorTypes/nvidia-tesla-t4, acceleratorCount: 2}
          - {acceleratorType: other-chip, acceleratorCount: 4}
    extended:
      env: |
        AUTOSCALER_ENV_VARS: extended_resources=example.com/a=1,example.com/b=2;node_labels=clusterautoscaler-nodetemplate-resources.example.com/b=3,topology.kubernetes.io/zone=wrong;autoscaling_options=scaledownunneededtime=1h,maxnodeprovisiontime=soon
      properties: {scheduling: {preemptible: true}}
  workloads: {train: {pending: 3, cpu: 100m, requests: {nvidia.com/gpu: 1}}}
  scale-up: {gpu: 2}
  templates:
    gpu:
      nvidia.com/gpu: 2 infrastructure-template used
      label:cloud.google.com/gke-spot: true infrastructure-template used
      label:cloud.google.com/gke-preemptible: []
    extended:
      example.com/a: 1 autoscaler-env-vars used
      example.com/b: [2 autoscaler-env-vars overridden, 3 autoscaler-env-vars used]
      label:cloud.google.com/gke-preemptible: true infrastructure-template used
      label:topology.kubernetes.io/zone: [us-central1-a group-spec used, wrong autoscaler-env-vars overridden]
  sql: {SELECT unneeded_seconds FROM node_groups ORDER BY node_group: [3600, 600]}
  warnings: ['ignoring "soon" in maxnodeprovisiontime']

- shows: A new GCE node runs kube-proxy, until a DaemonSet or a real node says otherwise.
  migs: {a: {}}
  workloads: {web: {pending: 1, cpu: 950m}}
  verdicts: {web: unhelpable a insufficient-resource}
  sql: &daemons {"SELECT daemon, cpu FROM template_daemons WHERE last_run IS NULL": kube-system/kube-proxy 100}
  then:
    - daemonsets: {kube-proxy: {cpu: 20m}}
      scale-up: {a: 1}
    - daemonsets: null
      migs: {a: {nodes: {a-1: {}}}}
      workloads: {web: {running: {a-1: 1}}}
      scale-up: {a: 1}
    - migs: {a: {nodes: null}}
      workloads: {web: {running: null}}
      scale-up: {a: 1}
      templates: {a: {allocatable:cpu: [1000 remembered-node used, 1000 default overridden]}}
    - migs: {a: {raw: {instanceTemplate: next}}, next: {named: false, type: custom-2-4096}}
      templates: {a: {cpu: 2000 machine-type used}}
      sql: *daemons

- shows: A live node stands in for a machine type that is not known.
  migs: {a: {type: n9-unheard-of, nodes: {a-1: {}}}}
  workloads: {web: {running: {a-1: 1}, pending: 1, cpu: 600m}}
  scale-up: {a: 1}
  faults: {}
