format: 1
name: aws
description: AWS, with EKS
kinds:
  AWSCluster.infrastructure.cluster.x-k8s.io:
    relocatable:
      if: spec.controlPlaneLoadBalancer.name or spec.controlPlaneLoadBalancer.loadBalancerType=classic
      reason: only a newer load balancer without a name is looked for under one that is made from the namespace
  AWSMachine.infrastructure.cluster.x-k8s.io:
    relocatable: its instance is found by the provider ID
  AWSMachineTemplate.infrastructure.cluster.x-k8s.io:
    # Once its capacity is filled in, its controller returns before it looks at the pause.
    neverAcknowledges: true
  AWSClusterStaticIdentity.infrastructure.cluster.x-k8s.io:
    references:
      - {path: spec.secretRef, kind: Secret}
  AWSManagedControlPlane.controlplane.cluster.x-k8s.io:
    # These name Secrets and ConfigMaps of the workload cluster.
    ignoreReferences: [spec.vpcCni.env]
  AWSFargateProfile.infrastructure.cluster.x-k8s.io:
    pause: {annotation: cluster.x-k8s.io/paused}
  ROSARoleConfig.infrastructure.cluster.x-k8s.io:
    pause: none
    refuse:
      if: status.oidcID
      reason: nothing pauses it, and a copy has no status at first, so it may create a second OIDC configuration
