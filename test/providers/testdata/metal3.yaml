kind: Metal3Cluster
metadata: {name: $c, finalizers: [metal3cluster.infrastructure.cluster.x-k8s.io]}
spec: {controlPlaneEndpoint: {host: $c.lab.invalid, port: 6443}, cloudProviderEnabled: false}
status: {initialization: {provisioned: true}}
---
kind: Metal3Machine
metadata: {name: $m, finalizers: [metal3machine.infrastructure.cluster.x-k8s.io], annotations: {metal3.io/BareMetalHost: $ns/$m-host}}
spec: {providerID: "metal3://$ns/$m-host/$m", image: {url: "http://lab.invalid/node.img", checksum: "http://lab.invalid/node.sum"}}
status: {initialization: {provisioned: true}}
---
{kind: Metal3MachineTemplate, metadata: {name: $c-control}, spec: {template: {spec: {image: {url: "http://lab.invalid/node.img", checksum: "http://lab.invalid/node.sum"}}}}}
---
{kind: Metal3MachineTemplate, metadata: {name: workers}, spec: {template: {spec: {image: {url: "http://lab.invalid/node.img", checksum: "http://lab.invalid/node.sum"}}}}}
---
kind: BareMetalHost
metadata: {name: $m-host, $labels, finalizers: [baremetalhost.metal3.io]}
spec:
  online: true
  bmc: {address: "redfish://$m.lab.invalid", credentialsName: $m-bmc}
  consumerRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: Metal3Machine, name: $m, namespace: $ns}
  userData: {name: $m, namespace: $ns}
  networkData: {name: $m-networkdata, namespace: $ns}
  preprovisioningNetworkDataName: provisioning-network
status: {operationalStatus: OK, poweredOn: true, errorCount: 0, errorMessage: "", provisioningFailCount: 0, provisioning: {ID: id-$m, state: provisioned}}
lab: {pause: baremetalhost.metal3.io/paused}
---
{kind: Secret, metadata: {name: $m-bmc, finalizers: [baremetalhost.metal3.io/secret]}, lab: {owners: [BareMetalHost/$m-host]}}
---
{kind: Secret, metadata: {name: provisioning-network}, lab: {fate: shared}}
---
kind: HardwareData
metadata: {name: $m-host, finalizers: [baremetalhost.metal3.io/hardwareData]}
spec: {hardware: {hostname: $m, ramMebibytes: 65536}}
lab: {owners: [BareMetalHost/$m-host]}
---
kind: HostFirmwareSettings
metadata: {name: $c-control-host}
spec: {settings: {}}
status: {settings: {BootMode: Uefi}, schema: {name: schema-1, namespace: $ns}}
lab: {owners: [BareMetalHost/$c-control-host]}
---
kind: HostFirmwareComponents
metadata: {name: $c-control-host}
spec: {updates: [{component: bios, url: "http://lab.invalid/bios"}]}
status: {updates: [{component: bios, url: "http://lab.invalid/bios"}], components: [{component: bios, initialVersion: "1", currentVersion: "2"}]}
lab: {owners: [BareMetalHost/$c-control-host]}
---
# Hosts of one model share it, the spare one too.
kind: FirmwareSchema
metadata: {name: schema-1}
spec: {schema: {BootMode: {attribute_type: Enumeration, allowable_values: [Bios, Uefi]}}}
lab: {owners: [HostFirmwareSettings/aa-control-host, HostFirmwareSettings/bb-control-host, HostFirmwareSettings/spare], fate: co-owned}
---
kind: BareMetalHost
metadata: {name: spare, finalizers: [baremetalhost.metal3.io]}
spec: {online: false, bmc: {address: "redfish://spare.lab.invalid", credentialsName: spare-bmc}}
status: {operationalStatus: OK, poweredOn: false, errorCount: 0, errorMessage: "", provisioningFailCount: 0, provisioning: {ID: id-spare, state: available}}
lab: {fate: left, named: true}
---
{kind: Secret, metadata: {name: spare-bmc}, lab: {owners: [BareMetalHost/spare], fate: left}}
---
{kind: HostFirmwareSettings, metadata: {name: spare}, spec: {settings: {}}, lab: {owners: [BareMetalHost/spare], fate: left}}
