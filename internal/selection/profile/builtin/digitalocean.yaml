format: 1
name: digitalocean
description: DigitalOcean
kinds:
  DOCluster.infrastructure.cluster.x-k8s.io:
    warn: its cloud tags hold the Cluster's UID, which a move changes, so the load balancer may miss control-plane droplets that are made later
