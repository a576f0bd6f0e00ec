package config

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
)

// LongestName is the most characters in a move's name, which has to fit into names and field managers of others.
const LongestName = 63

// longestReason keeps the record and its Events small.
const longestReason = 500

// RestorePrefix marks the name of a restore, so that the name alone says that its record is on the target.
// BackupSuffix keeps a backup's record apart from that of a move of the same selection. Neither counts towards LongestName.
const (
	RestorePrefix = "restore."
	BackupSuffix  = ".backup"
)

// Choices are the values of the options that take only a few.
var Choices = map[string][]string{
	"output":            {OutputText, OutputJSON, OutputMarkdown, OutputMermaid, OutputPatch, OutputYAML, OutputPrometheus},
	"hide-api-warnings": {"default", "all", "none"},
	"allow": {
		AllowEmpty, AllowGitOps, AllowRollout, AllowSplitPool, AllowOtherCredentials, AllowDeniedDelete,
		plan.LiveCopy, plan.LostOriginal, plan.LastCopy, plan.StayPaused, AllowOtherAddress, AllowShortCredential,
		AllowIncompleteBackup, plan.OutdatedBackup, AllowUnready, AllowOtherNamespace,
	},
}

// ofWholeMove are the risks that concern no one object.
var ofWholeMove = []string{AllowEmpty, AllowSplitPool, AllowOtherAddress, AllowIncompleteBackup, AllowOtherNamespace, AllowShortCredential}

var exclusive = [][2]string{
	{"to-kubeconfig", "to-in-cluster"}, {"to-kubeconfig", "to-cluster"}, {"to-in-cluster", "to-cluster"},
	{"kubeconfig", "kubeconfig-secret"}, {"to-kubeconfig-secret", "to-kubeconfig"},
	{"to-kubeconfig-secret", "to-in-cluster"}, {"to-kubeconfig-secret", "to-cluster"},
	{"cluster", "selector"}, {"all", "cluster"}, {"all", "selector"},
	{"all-namespaces", "namespace"}, {"all-namespaces", "to-namespace"}, {"source-lost", "target-lost"},
	{"conversion", "conversion-yaml"}, {"plan", "save-plan"}, {"identity", "identity-key"},
	{"to-directory", "to-kubeconfig"}, {"to-directory", "from-directory"}, {"to-directory", "from-file"}, {"to-directory", "to-file"},
	{"to-directory", "recipient"}, {"to-directory", "backup"}, {"to-file", "backup"},
	{"to-file", "to-kubeconfig"}, {"to-file", "from-directory"}, {"to-file", "from-file"},
	{"from-directory", "kubeconfig"}, {"from-directory", "from-file"}, {"from-file", "kubeconfig"},
	{"from-directory", "to-cluster"}, {"from-file", "to-cluster"}, {"from-directory", "backup"}, {"from-file", "backup"},
}

func (c *Config) validate() error {
	return cmp.Or(
		c.checkPairs(),
		checkName("namespace", c.Namespace, validation.IsDNS1123Label),
		checkName("to-namespace", c.ToNamespace, validation.IsDNS1123Label),
		checkName("record-namespace", c.RecordNamespace, validation.IsDNS1123Label),
		checkName("name", c.Name, validation.IsDNS1123Subdomain),
		checkName("to-cluster", c.ToCluster[strings.Index(c.ToCluster, "/")+1:], validation.IsDNS1123Subdomain),
		checkOneOf("output", c.Output),
		checkOneOf("hide-api-warnings", c.HideAPIWarnings),
		c.checkAllow(),
		c.checkValues(),
		c.checkBackups(),
		c.checkWaves(),
	)
}

func (c *Config) checkPairs() error {
	switches := map[string]bool{
		"to-in-cluster": c.ToInCluster, "all": c.All, "all-namespaces": c.AllNamespaces,
		"source-lost": c.SourceLost, "target-lost": c.TargetLost,
	}
	set := func(flag string) bool {
		on, isSwitch := switches[flag]
		return on || (!isSwitch && c.Given(flag))
	}
	for _, pair := range exclusive {
		if set(pair[0]) && set(pair[1]) {
			return fault.Usage("--%s and --%s exclude each other; leave one out", pair[0], pair[1])
		}
	}
	return nil
}

func (c *Config) checkValues() error {
	for _, field := range c.IgnoreField {
		if _, _, err := object.ParseIgnored(field); err != nil {
			return fault.Usage("--ignore-field: %w", err)
		}
	}
	_, selectorErr := labels.Parse(c.Selector)
	switch {
	case selectorErr != nil:
		return fault.Usage("--selector: %w; write it as for kubectl, such as env=prod", selectorErr)
	case len(strings.TrimSuffix(strings.TrimPrefix(c.Name, RestorePrefix), BackupSuffix)) > LongestName:
		return fault.Usage("--name is longer than %d characters; shorten it", LongestName)
	case len(c.Reason) > longestReason:
		return fault.Usage("--reason is longer than %d bytes; shorten it, and name a ticket for the rest", longestReason)
	case c.SavePlan != "" && !c.DryRun:
		return fault.Usage("--save-plan saves what would be done; add --dry-run")
	case c.SavePlan+c.Plan != "" && (c.WritesBackup() || c.ReadsBackup()):
		return fault.Usage("a saved plan is for a move between two clusters; leave out --plan and --save-plan for a backup or a restore")
	case (c.SavePlan == RunPlan || c.Plan == RunPlan) && (c.RunID == "" || c.InWaves()):
		return fault.Usage("the plan %q is that of one workflow run, and not of a wave; give --run-id, or the path of a file", RunPlan)
	case c.Follow && (c.DryRun || slices.ContainsFunc(c.Allow, func(value string) bool { return plan.IsOfGuards(plan.Allowance(value).Risk()) })):
		return fault.Usage("--follow runs for good, so it takes no --dry-run and gives up no copy; run stage once for that")
	case c.Lease < time.Second:
		return fault.Usage("--lease is %s; give at least 1s", c.Lease)
	case c.Wait < 0 || c.Settle < 0 || c.FailIfPausedOver < 0 || c.Approval < 0:
		return fault.Usage("--wait, --settle, --approval and --fail-if-paused-over cannot be negative")
	case c.Concurrency < 1:
		return fault.Usage("--concurrency is %d; give at least 1", c.Concurrency)
	case (c.Output == OutputMermaid || c.Output == OutputPatch) && !c.DryRun:
		return fault.Usage("--output %s shows what would be done; add --dry-run", c.Output)
	}
	return nil
}

func checkName(flag, value string, check func(string) []string) error {
	if value != "" && len(check(value)) > 0 {
		return fault.Usage("--%s: %q is not a Kubernetes name; use lower-case letters, digits and hyphens", flag, value)
	}
	return nil
}

func checkOneOf(flag string, values ...string) error {
	known := Choices[flag]
	for _, value := range values {
		if !slices.Contains(known, value) {
			return fault.Usage("--%s: %q is unknown; use %s", flag, value, strings.Join(known, ", "))
		}
	}
	return nil
}

func (c *Config) checkAllow() error {
	for _, value := range c.Allow {
		risk, subject, hasSubject := strings.Cut(value, "=")
		switch err := checkOneOf("allow", risk); {
		case err != nil:
			return err
		case hasSubject && slices.Contains(ofWholeMove, risk):
			return fault.Usage("--allow %s is about the whole command; leave out the equals sign and the object", risk)
		case hasSubject && (strings.Count(subject, "/") > 2 || slices.Contains(strings.Split(subject, "/"), "")):
			return fault.Usage("--allow: %q names no object; write it as %s=Cluster/namespace/name", value, risk)
		}
	}
	return nil
}
