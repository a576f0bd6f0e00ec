# A Cluster without a class, as v1beta1 has it. It sets much of what a conversion respells, moves or retires.
kind: LabCluster
metadata: {name: plain}
spec: {region: north}
---
kind: LabMachineTemplate
metadata: {name: plain}
spec: {template: {spec: {size: large}}}
---
kind: KubeadmConfigTemplate
metadata: {name: plain}
spec:
  template:
    spec:
      useExperimentalRetryJoin: true
      files: [{path: /etc/motd, content: hello, append: false}]
      joinConfiguration:
        discovery: {timeout: 300s}
        nodeRegistration: {kubeletExtraArgs: {cloud-provider: external, node-labels: ""}}
---
kind: KubeadmControlPlane
metadata: {name: plain}
spec:
  replicas: 1
  version: v1.33.0
  remediationStrategy: {maxRetry: 2, retryPeriod: 2m}
  machineTemplate:
    nodeDrainTimeout: 90s
    infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: LabMachineTemplate, name: plain}
  kubeadmConfigSpec:
    preKubeadmCommands: [swapoff]
    postKubeadmCommands: []
    clusterConfiguration:
      clusterName: plain
      networking: {podSubnet: 192.168.0.0/16}
      apiServer: {timeoutForControlPlane: 20m, extraArgs: {profiling: "false", audit-log-maxage: "30"}}
      controllerManager: {}
    initConfiguration: {nodeRegistration: {taints: [], kubeletExtraArgs: {cloud-provider: external}}}
    joinConfiguration: {nodeRegistration: {taints: [], kubeletExtraArgs: {cloud-provider: external}}}
---
kind: Cluster
metadata: {name: plain, labels: {cni: wanted}}
spec:
  paused: false
  clusterNetwork: {pods: {cidrBlocks: [192.168.0.0/16]}}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: LabCluster, name: plain}
  controlPlaneRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, name: plain}
---
kind: MachineDeployment
metadata:
  name: plain
  # No etcd or static pod runs in the workload, so its control plane never counts as stable.
  annotations: {machineset.cluster.x-k8s.io/skip-preflight-checks: All}
spec:
  clusterName: plain
  replicas: 1
  minReadySeconds: 1
  selector: {matchLabels: {pool: plain}}
  strategy: {type: RollingUpdate, rollingUpdate: {deletePolicy: Newest}}
  template:
    metadata: {labels: {pool: plain}}
    spec:
      clusterName: plain
      version: v1.33.0
      nodeDrainTimeout: 5m
      infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: LabMachineTemplate, name: plain}
      bootstrap: {configRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: plain}}
---
kind: MachineHealthCheck
metadata: {name: plain}
spec:
  clusterName: plain
  selector: {matchLabels: {cluster.x-k8s.io/cluster-name: plain}}
  nodeStartupTimeout: 20m
  unhealthyConditions: [{type: Ready, status: "False", timeout: 300s}]
---
kind: ConfigMap
metadata: {name: cni}
data: {it: "apiVersion: v1\nkind: ConfigMap\nmetadata: {namespace: default, name: cni}"}
---
kind: ClusterResourceSet
metadata: {name: cni}
spec: {clusterSelector: {matchLabels: {cni: wanted}}, resources: [{kind: ConfigMap, name: cni}]}
