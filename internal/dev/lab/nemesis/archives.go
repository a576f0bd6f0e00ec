package nemesis

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// archive is a backup that pivot has written, as opposed to one of etcd.
type archive struct {
	file    string
	madeAt  time.Time
	objects lab.Snapshot
}

// hasLeft reports whether a side's records say that a move has taken the archive's Cluster away from it, and none has brought it back.
func (a *archive) hasLeft(cluster string, records []record) (left bool) {
	var latest time.Time
	original := a.objects["Cluster/"+cluster]
	if original == nil {
		return false
	}
	for _, r := range records {
		for _, d := range r.Departed {
			isOfIt := d.UID == original.GetUID() || (d.Cluster == original.GetNamespace()+"/"+cluster && d.At.After(a.madeAt))
			if isOfIt && !d.At.Before(latest) {
				latest, left = d.At, !r.isMirror
			}
		}
	}
	return left
}

// archive runs pivot backup on a side. No fault strikes it, so that the observer knows what the file has.
func (n *Nemesis) archive(side lab.Space, options ...string) {
	made := &archive{file: filepath.Join(n.c.Lab.Dir, fmt.Sprintf("%s-%d.tar.gz", n.c.Namespace, len(n.archives))), objects: survey(side)}
	args := append([]string{"backup", "--kubeconfig", n.kubeconfig(side.Side), "--to-kubeconfig=", "--to-file", made.file}, options...)
	if n.run(interference{}, command{args: args, unseen: n.observer.other(side.Side)})[0].Code == 0 {
		made.madeAt = time.Now()
		n.archives = append(n.archives, made)
	}
}

// restore returns a command that restores an archive onto either side, whatever that side has or had.
func (n *Nemesis) restore() command {
	from, onto := pick(n.dice, n.archives...), pick(n.dice, n.c.Lab.Source, n.c.Lab.Target)
	// The lab's Clusters have no Nodes to compare a backup with.
	args := pick(n.dice, []string{"restore"}, []string{"move", "--allow", "outdated-backup"}, []string{"move", "--allow", "outdated-backup"})
	args = append(args, "--from-file", from.file, "--kubeconfig=", "--to-kubeconfig", n.kubeconfig(onto))
	return command{args: append(args, pick(n.dice, nil, nil, []string{"--cluster", "aa"})...), restores: from}
}
