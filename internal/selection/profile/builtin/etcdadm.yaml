format: 1
name: etcdadm
description: External etcd by etcdadm, as in EKS Anywhere
machinesWithoutNode: [cluster.x-k8s.io/etcd-cluster]
kinds:
  EtcdadmCluster.etcdcluster.cluster.x-k8s.io:
    secrets: [managed-etcd]
