package report

import (
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

// Installation is what `pivot providers` has found.
type Installation struct {
	Providers []Provider `json:"providers"`
	// Script installs them with clusterctl, and Manifests with the Cluster API Operator.
	Script    string `json:"script"`
	Manifests string `json:"manifests"`
}

// Provider is one provider of the source, and what a target has still to get for it.
type Provider struct {
	Label        string          `json:"label"`
	Name         string          `json:"name"`
	Type         string          `json:"type,omitempty"`
	Version      string          `json:"version,omitempty"`
	FeatureGates map[string]bool `json:"featureGates,omitempty"`
	Notes        []string        `json:"notes,omitempty"`
}

// Manifests is the providers as objects of the Cluster API Operator.
func (r *Report) Manifests() string {
	if r.Installation == nil {
		return ""
	}
	return r.installationComments() + r.Installation.Manifests
}

// installationComments has all else as comments, so that the output can be piped into a shell or kubectl.
func (r *Report) installationComments() string {
	var text strings.Builder
	for line := range strings.Lines(document.Text(r.Installation.section(), r.warningList())) {
		text.WriteString(strings.TrimSpace("# "+line) + "\n")
	}
	return text.String()
}

func (i *Installation) section() document.Section {
	section := document.Section{Title: "Providers", Bare: true}
	for _, provider := range i.Providers {
		section.Addf("%s %s", provider.Label, provider.Version)
		for _, note := range provider.Notes {
			section.Nest(note)
		}
	}
	return section
}
