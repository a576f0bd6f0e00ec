#!/bin/busybox sh
# The guest's first process. /dev/vda has the kubeconfig, and /dev/vdb the images.
/bin/busybox mkdir -p /box /proc /sys /dev /run /tmp /given /volume /etc/cni/net.d /etc/containerd /var/log
/bin/busybox --install -s /box
export PATH=/usr/sbin:/usr/bin:/sbin:/bin:/box
ln -sf /bin/busybox /sbin/modprobe
ln -sf xtables-legacy-multi /usr/sbin/iptables
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir -p /dev/pts /dev/shm
mount -t devpts devpts /dev/pts
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount --make-rshared /
for module in virtio_pci virtio_net virtio_blk overlay veth bridge iptable_nat iptable_filter xt_nat xt_MASQUERADE xt_tcpudp xt_comment; do modprobe $module; done

hostname localhost
echo '127.0.0.1 localhost' >/etc/hosts
echo 'root:x:0:0::/:/bin/sh' >/etc/passwd
: >/etc/resolv.conf
tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
ip link set lo up
ip link set eth0 up
ip address add 10.0.2.15/24 dev eth0
ip route add default via 10.0.2.2
echo 1 >/proc/sys/net/ipv4/ip_forward
tar -xf /dev/vda -C /given
iptables -t nat -A PREROUTING -d 10.96.0.1 -p tcp --dport 443 -j DNAT --to-destination "$(cat /given/server)"

cat >/etc/cni/net.d/pods.conflist <<'END'
{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "pods", "isDefaultGateway": true, "ipMasq": true,
  "ipam": {"type": "host-local", "subnet": "10.244.0.0/24"}}]}
END
cat >/etc/containerd/config.toml <<'END'
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "registry.invalid/sandbox:latest"
disable_apparmor = true
cni = {bin_dir = "/usr/lib/cni", conf_dir = "/etc/cni/net.d"}
END
cat >/etc/kubelet.yaml <<'END'
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
resolvConf: ""
clusterDNS: [10.96.0.10]
makeIPTablesUtilChains: false
runtimeRequestTimeout: 10m
evictionHard: {memory.available: 10Mi}
imageGCHighThresholdPercent: 100
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
END

containerd --log-level warn &
until ctr version >/dev/null 2>&1; do sleep 1; done
ctr -n k8s.io images import /dev/vdb
kubelet --config /etc/kubelet.yaml --kubeconfig /given/kubeconfig --hostname-override localhost --node-ip 10.0.2.15
poweroff -f
