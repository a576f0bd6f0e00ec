# The virtual machines run on another cluster.
{kind: KubevirtCluster, metadata: {name: $c}, spec: {infraClusterSecretRef: {name: hypervisors}}}
---
{kind: Secret, metadata: {name: hypervisors}, lab: {fate: shared}}
