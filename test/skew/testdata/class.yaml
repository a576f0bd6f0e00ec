# A class with its templates, as v1beta1 has it.
kind: LabClusterTemplate
metadata: {name: standard}
spec: {template: {spec: {region: north}}}
---
kind: LabMachineTemplate
metadata: {name: standard}
spec: {template: {spec: {size: large}}}
---
kind: KubeadmControlPlaneTemplate
metadata: {name: standard}
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration: {apiServer: {extraArgs: {profiling: "false"}}}
        # Without these, v1.10 fills them in for the first Machine, and may then find that Machine outdated.
        initConfiguration: {nodeRegistration: {kubeletExtraArgs: {cloud-provider: external}}}
        joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {cloud-provider: external}}}
---
kind: KubeadmConfigTemplate
metadata: {name: standard}
spec: {template: {spec: {preKubeadmCommands: [swapoff], joinConfiguration: {nodeRegistration: {}}}}}
---
kind: ClusterClass
metadata: {name: standard}
spec:
  infrastructure: {ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: LabClusterTemplate, name: standard}}
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: standard}
    machineInfrastructure: {ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: LabMachineTemplate, name: standard}}
    machineHealthCheck: {nodeStartupTimeout: 20m, unhealthyConditions: [{type: Ready, status: "False", timeout: 300s}]}
  workers:
    machineDeployments:
      - class: default
        machineHealthCheck: {nodeStartupTimeout: 20m, unhealthyConditions: [{type: Ready, status: "False", timeout: 300s}]}
        template:
          metadata: {annotations: {machineset.cluster.x-k8s.io/skip-preflight-checks: All}}
          bootstrap: {ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: standard}}
          infrastructure: {ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: LabMachineTemplate, name: standard}}
  variables:
    - {name: labels, required: false, schema: {openAPIV3Schema: {type: string, default: tier=gold}}}
  patches:
    - name: labels
      definitions:
        - selector:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
            kind: KubeadmConfigTemplate
            matchResources: {controlPlane: false, machineDeploymentClass: {names: [default]}}
          jsonPatches:
            - op: add
              path: /spec/template/spec/joinConfiguration
              valueFrom: {template: "{nodeRegistration: {kubeletExtraArgs: {node-labels: {{ .labels }} } } }"}
