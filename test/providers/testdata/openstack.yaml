kind: OpenStackCluster
metadata: {name: $c, finalizers: [openstackcluster.infrastructure.cluster.x-k8s.io]}
spec: {identityRef: {type: ClusterIdentity, name: $ns, cloudName: north}, managedSubnets: [{cidr: 127.6.0.0/24}]}
status: {initialization: {provisioned: true}}
---
{kind: OpenStackClusterIdentity, metadata: {name: $ns}, spec: {secretRef: {name: clouds, namespace: $ns-system}}, lab: {fate: shared}}
---
{kind: Secret, metadata: {name: clouds, namespace: $ns-system}, lab: {fate: shared}}
---
# A namesake of the identity, which a reference of the type Secret would mean.
{kind: Secret, metadata: {name: $ns}, lab: {fate: left}}
---
{kind: Machine, metadata: {name: $m}, spec: {failureDomain: nova}}
---
kind: OpenStackMachine
metadata: {name: $m, finalizers: [openstackmachine.infrastructure.cluster.x-k8s.io]}
spec: {flavor: {filter: {name: m1.large}}, image: {imageRef: {name: ubuntu}}, providerID: "openstack:///$site-$m"}
status: {instanceID: $m, initialization: {provisioned: true}}
---
kind: OpenStackServer
metadata: {name: $m, $labels, finalizers: [openstackserver.infrastructure.cluster.x-k8s.io]}
spec:
  flavor: m1.large
  image: {imageRef: {name: ubuntu}}
  identityRef: {type: ClusterIdentity, name: $ns, cloudName: north}
  ports: [{description: nodes}]
  sshKeyName: unrelated
  userDataRef: {name: $m}
status: {ready: true, instanceID: $m, resolved: {imageID: image-1, flavorID: flavor-1}}
lab: {owners: [OpenStackMachine/$m]}
---
{kind: OpenStackMachineTemplate, metadata: {name: $c-control}, spec: {template: {spec: {flavor: {filter: {name: m1.large}}, image: {imageRef: {name: ubuntu}}}}}}
---
# Only this template names its image, for the Machines to come.
{kind: OpenStackMachineTemplate, metadata: {name: workers}, spec: {template: {spec: {flavor: {filter: {name: m1.large}}, image: {imageRef: {name: next}}}}}}
---
kind: Image
metadata: {name: ubuntu, finalizers: [openstack.k-orc.cloud/image]}
spec: {managementPolicy: unmanaged, import: {filter: {name: ubuntu}}, cloudCredentialsRef: {secretName: glance, cloudName: north}}
status: {id: image-1}
lab: {fate: shared}
---
kind: Image
metadata: {name: next}
spec: {managementPolicy: unmanaged, import: {filter: {name: next}}, cloudCredentialsRef: {secretName: glance, cloudName: north}}
lab: {fate: shared}
---
kind: Image
metadata: {name: retired}
spec: {managementPolicy: unmanaged, import: {filter: {name: retired}}, cloudCredentialsRef: {secretName: glance, cloudName: north}}
lab: {fate: left}
---
{kind: Secret, metadata: {name: glance}, lab: {fate: shared}}
