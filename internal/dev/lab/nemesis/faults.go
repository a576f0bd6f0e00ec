package nemesis

import (
	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// fault does one random thing to one side.
func (n *Nemesis) fault() {
	side := pick(n.dice, n.c.Source, n.c.Target)
	objects := survey(side)
	name := side.Side.Name
	defer awaitCollector(side)
	switch roll := n.dice.IntN(13); {
	case roll < 3 && len(objects) > 0:
		one := objects[pick(n.dice, objects.Names()...)]
		n.note("prune %s %s on the %s", one.GetKind(), one.GetName(), name)
		pick(n.dice, side.Delete, side.Remove)(one.GetKind(), one.GetName())
	case roll < 4:
		n.note("prune all on the %s", name)
		for _, key := range objects.Names() {
			side.Delete(objects[key].GetKind(), objects[key].GetName())
		}
	case roll < 5:
		n.note("wipe the %s", name)
		side.Wipe(pick(n.dice, nil, []string{n.records})...)
	case roll < 7:
		n.note("lose the %s's records", name)
		side.In(n.records).Wipe()
	case roll < 10:
		backups := n.backups[name]
		at := n.dice.IntN(len(backups))
		n.note("restore the %s to backup %d", name, at)
		backups[at].Restore()
	case roll < 11:
		host := pick(n.dice, hostNames...)
		if side.Get(hostKind, host) == nil {
			n.note("create a namesake of %s on the %s", host, name)
			side.Apply("gitops", hosts[host])
		} else {
			n.note("unpause and change %s on the %s", host, name)
			// It may be gone by now.
			_, _ = side.TryPatch("someone", hostKind, host, "{metadata: {annotations: {"+hostPause+": null}}, spec: {online: true}}")
		}
	default:
		cluster := pick(n.dice, clusterNames...)
		if side.Get("Cluster", cluster) == nil {
			n.note("create a namesake of %s on the %s", cluster, name)
			side.Apply("gitops", lab.ClusterSpec{Name: cluster, Small: true}.Manifest())
		} else {
			n.note("unpause and change %s on the %s", cluster, name)
			// Either may be gone by now.
			_, _ = side.TryPatch("someone", "Cluster", cluster, "{spec: {paused: false}}")
			_, _ = side.TryPatch("someone", "LabCluster", cluster, "{spec: {region: south}}")
		}
	}
}

func (n *Nemesis) backUp() {
	n.note("take backup %d", len(n.backups["source"]))
	for _, side := range []lab.Space{n.c.Source, n.c.Target} {
		n.backups[side.Side.Name] = append(n.backups[side.Side.Name], side.Backup(n.records))
	}
}
