format: 1
name: openstack
description: OpenStack, with the images of its resource controller
kinds:
  OpenStackCluster.infrastructure.cluster.x-k8s.io:
    references:
      - &identity {path: spec.identityRef, when: {type: ClusterIdentity}, kind: OpenStackClusterIdentity.infrastructure.cluster.x-k8s.io}
      - &login {path: spec.identityRef, kind: Secret}
      - {path: spec.bastion.spec.identityRef, when: {type: ClusterIdentity}, kind: OpenStackClusterIdentity.infrastructure.cluster.x-k8s.io}
      - {path: spec.bastion.spec.image.imageRef, kind: Image.openstack.k-orc.cloud}
  OpenStackMachine.infrastructure.cluster.x-k8s.io:
    references:
      - *identity
      - *login
      - &image {path: spec.image.imageRef, kind: Image.openstack.k-orc.cloud}
  OpenStackServer.infrastructure.cluster.x-k8s.io:
    references:
      - *identity
      - *login
      - *image
      - {path: spec.userDataRef, kind: Secret}
  OpenStackFloatingIPPool.infrastructure.cluster.x-k8s.io:
    pause: none
    pool: true
    references: [*identity, *login]
  Image.openstack.k-orc.cloud:
    pause: none
    refuse:
      if: spec.resource
      unless: spec.managedOptions.onDelete=detach
      reason: nothing pauses it, and deleting it on either side would delete the cloud's image; set its spec.managedOptions.onDelete to detach
