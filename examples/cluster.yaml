# A small shop's cluster, as `kubectl get nodes,pods,pdb,hpa -A -o yaml` would list it, cut down
# to the fields that matter. Anchors stand in for what the pods of one workload share.
apiVersion: v1
kind: List
items:
- kind: Node
  metadata: {name: general-a, labels: {kubernetes.io/hostname: general-a, topology.kubernetes.io/zone: a, node.kubernetes.io/instance-type: general}}
  status: &general {allocatable: {cpu: 15800m, memory: 60Gi, pods: "110"}}
- kind: Node
  metadata: {name: general-b, labels: {kubernetes.io/hostname: general-b, topology.kubernetes.io/zone: b, node.kubernetes.io/instance-type: general}}
  status: *general
- kind: Node
  metadata: {name: general-c, labels: {kubernetes.io/hostname: general-c, topology.kubernetes.io/zone: c, node.kubernetes.io/instance-type: general}}
  status: *general
- kind: Node
  metadata: {name: highmem-a, labels: {kubernetes.io/hostname: highmem-a, topology.kubernetes.io/zone: a, node.kubernetes.io/instance-type: highmem}}
  status: &highmem {allocatable: {cpu: 15800m, memory: 124Gi, pods: "110"}}
- kind: Node
  metadata: {name: highmem-b, labels: {kubernetes.io/hostname: highmem-b, topology.kubernetes.io/zone: b, node.kubernetes.io/instance-type: highmem}}
  status: *highmem
- kind: Node
  metadata: {name: gpu-c, labels: {kubernetes.io/hostname: gpu-c, topology.kubernetes.io/zone: c, node.kubernetes.io/instance-type: gpu}}
  spec: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}
  status: {allocatable: {cpu: 31800m, memory: 240Gi, nvidia.com/gpu: "4", pods: "110"}}

# web runs anywhere, and has drifted onto the nodes that search needs.
- kind: Pod
  metadata: &web
    name: web-5d8f-1
    namespace: shop
    labels: {app: web, pod-template-hash: 5d8f}
    ownerReferences: [{kind: ReplicaSet, name: web-5d8f, controller: true}]
  spec: &web-spec
    nodeName: highmem-a
    containers:
    - {name: app, resources: {requests: {cpu: 2500m, memory: 4Gi}}}
    initContainers:
    - {name: proxy, restartPolicy: Always, resources: {requests: {cpu: 500m, memory: 256Mi}}}
- {kind: Pod, metadata: {<<: *web, name: web-5d8f-2}, spec: {<<: *web-spec, nodeName: highmem-a}}
- {kind: Pod, metadata: {<<: *web, name: web-5d8f-3}, spec: {<<: *web-spec, nodeName: highmem-a}}
- {kind: Pod, metadata: {<<: *web, name: web-5d8f-4}, spec: {<<: *web-spec, nodeName: highmem-b}}
- {kind: Pod, metadata: {<<: *web, name: web-5d8f-5}, spec: {<<: *web-spec, nodeName: highmem-b}}
- {kind: Pod, metadata: {<<: *web, name: web-5d8f-6}, spec: {<<: *web-spec, nodeName: highmem-b}}
- {kind: Pod, metadata: {<<: *web, name: web-5d8f-7}, spec: {<<: *web-spec, nodeName: general-a}}

- kind: Pod
  metadata: &search
    name: search-7c4b-1
    namespace: shop
    labels: {app: search, pod-template-hash: 7c4b}
    ownerReferences: [{kind: ReplicaSet, name: search-7c4b, controller: true}]
  spec: &search-spec
    nodeName: highmem-a
    nodeSelector: {node.kubernetes.io/instance-type: highmem}
    containers:
    - {name: index, resources: {requests: {cpu: "4", memory: 36Gi}}}
- {kind: Pod, metadata: {<<: *search, name: search-7c4b-2}, spec: {<<: *search-spec, nodeName: highmem-b}}
- kind: HorizontalPodAutoscaler
  metadata: {name: search, namespace: shop}
  spec: {scaleTargetRef: {kind: Deployment, name: search}, maxReplicas: 5}

- kind: Pod
  metadata: &checkout
    name: checkout-9b6e-1
    namespace: shop
    labels: {app: checkout, pod-template-hash: 9b6e}
    ownerReferences: [{kind: ReplicaSet, name: checkout-9b6e, controller: true}]
  spec: &checkout-spec
    nodeName: general-a
    topologySpreadConstraints:
    - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: checkout}}}
    containers:
    - {name: app, resources: {requests: {cpu: "2", memory: 6Gi}}}
- {kind: Pod, metadata: {<<: *checkout, name: checkout-9b6e-2}, spec: {<<: *checkout-spec, nodeName: general-b}}
- {kind: Pod, metadata: {<<: *checkout, name: checkout-9b6e-3}, spec: {<<: *checkout-spec, nodeName: general-c}}
- kind: PodDisruptionBudget
  metadata: {name: web, namespace: shop}
  spec: {maxUnavailable: 2, selector: {matchLabels: {app: web}}}
  status: {disruptionsAllowed: 2}

- kind: Pod
  metadata: &postgres
    name: postgres-0
    namespace: data
    labels: {app: postgres}
    ownerReferences: [{kind: StatefulSet, name: postgres, controller: true}]
    annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
  spec: &postgres-spec
    nodeName: general-b
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: postgres}}}
    containers:
    - {name: postgres, resources: {requests: {cpu: "4", memory: 24Gi}}}
- {kind: Pod, metadata: {<<: *postgres, name: postgres-1}, spec: {<<: *postgres-spec, nodeName: general-c}}

- kind: Pod
  metadata: &ranker
    name: ranker-3f2a-1
    namespace: ml
    labels: {app: ranker, pod-template-hash: 3f2a}
    ownerReferences: [{kind: ReplicaSet, name: ranker-3f2a, controller: true}]
  spec: &ranker-spec
    nodeName: gpu-c
    tolerations: [{key: nvidia.com/gpu, operator: Exists}]
    containers:
    - {name: model, resources: {limits: {cpu: "4", memory: 32Gi, nvidia.com/gpu: "1"}}}
- {kind: Pod, metadata: {<<: *ranker, name: ranker-3f2a-2}, spec: *ranker-spec}
- {kind: Pod, metadata: {<<: *ranker, name: ranker-3f2a-3}, spec: *ranker-spec}

- kind: Pod
  metadata: &logs
    name: logs-1
    namespace: kube-system
    ownerReferences: [{kind: DaemonSet, name: logs, controller: true}]
  spec: &logs-spec
    nodeName: general-a
    tolerations: [{operator: Exists}]
    containers:
    - {name: agent, resources: {requests: {cpu: 200m, memory: 512Mi}}}
- {kind: Pod, metadata: {<<: *logs, name: logs-2}, spec: {<<: *logs-spec, nodeName: general-b}}
- {kind: Pod, metadata: {<<: *logs, name: logs-3}, spec: {<<: *logs-spec, nodeName: general-c}}
- {kind: Pod, metadata: {<<: *logs, name: logs-4}, spec: {<<: *logs-spec, nodeName: highmem-a}}
- {kind: Pod, metadata: {<<: *logs, name: logs-5}, spec: {<<: *logs-spec, nodeName: highmem-b}}
- {kind: Pod, metadata: {<<: *logs, name: logs-6}, spec: {<<: *logs-spec, nodeName: gpu-c}}
