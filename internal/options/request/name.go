package request

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

const allNamespaces = "all.namespaces"

var batchEnding = regexp.MustCompile(`\.batch\.[0-9a-f]{10}$`)

// MoveName returns --name, or a name made from the selection alone, so that the same command finds the same move.
func (r *Request) MoveName() string {
	name := cmp.Or(r.Options.Name, nameOf(r.Asked()))
	switch r.Mode {
	case Restore:
		return config.RestorePrefix + strings.TrimPrefix(name, config.RestorePrefix)
	case Backup:
		return strings.TrimSuffix(name, config.BackupSuffix) + config.BackupSuffix
	}
	return name
}

// CoveringNames returns the names of the selections whose backups have what a restore asks for, or none if it asks for no part.
func (r *Request) CoveringNames() []string {
	asked := r.Asked()
	if r.Options.AllNamespaces {
		return []string{allNamespaces}
	} else if asked.Namespace == "" && r.Options.Name == "" {
		return nil
	}
	return []string{strings.TrimPrefix(r.MoveName(), config.RestorePrefix), nameOf(asked), nameOf(record.Selection{Namespace: asked.Namespace}), allNamespaces}
}

// IsOfBackup reports whether the move's name is one that is kept for backups.
func (r *Request) IsOfBackup() bool { return strings.HasSuffix(r.Name, config.BackupSuffix) }

func nameOf(asked record.Selection) string {
	// A namespace has no dot, so no other selection can come to these names.
	name := cmp.Or(asked.Namespace, allNamespaces)
	if name+"." == config.RestorePrefix {
		name = "namespace." + name
	}
	switch {
	case len(asked.Clusters) == 0 && asked.Selector == "":
		return name
	case len(asked.Clusters) == 1 && asked.Namespace != "":
		readable := name + "." + asked.Clusters[0]
		if len(readable) <= config.LongestName && ModeOfName(readable) == Move && len(validation.IsDNS1123Subdomain(readable)) == 0 {
			return readable
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", asked.Namespace, asked.Clusters, asked.Selector))
	return fmt.Sprintf("%s.%x", strings.TrimRight(name[:min(len(name), 50)], "-"), sum[:5])
}

// BatchName returns the name of a wave's batch of these Clusters. No selection of a user's comes to it.
func BatchName(wave string, clusters []string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", wave, clusters))
	return fmt.Sprintf("%s%x", batchPrefix(wave), sum[:5])
}

// IsBatch reports whether a move's name is that of a batch.
func IsBatch(name string) bool { return batchEnding.MatchString(name) }

// IsBatchOf reports whether a move's name is that of a batch of this wave.
func IsBatchOf(wave, name string) bool {
	return IsBatch(name) && strings.HasPrefix(name, batchPrefix(wave))
}

func batchPrefix(wave string) string {
	return strings.TrimRight(wave[:min(len(wave), 46)], "-.") + ".batch."
}
