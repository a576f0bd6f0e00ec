// Package config is the one definition of pivot's options. Each field of Config is a flag and a variable,
// and the catalog generator makes a template parameter and a line of the reference from the same tags.
package config

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Config holds every option. A field's env tag, in lower case and with hyphens, is its flag.
// An `only` tag limits it to the commands named; without one, every command that works on a move takes it.
type Config struct {
	Kubeconfig          string `env:"KUBECONFIG" help:"The source's kubeconfig. Without it, kubectl's rules apply, and then the pod's own cluster."`
	KubeconfigContext   string `env:"KUBECONFIG_CONTEXT" help:"The context to use in the source's kubeconfig."`
	ToKubeconfig        string `env:"TO_KUBECONFIG" help:"The target's kubeconfig."`
	ToKubeconfigContext string `env:"TO_KUBECONFIG_CONTEXT" help:"The context to use in the target's kubeconfig."`
	KubeconfigSecret    string `env:"KUBECONFIG_SECRET" help:"The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."`
	ToKubeconfigSecret  string `env:"TO_KUBECONFIG_SECRET" help:"The Secret, in the pod's namespace, whose key kubeconfig leads to the target."`
	ToInCluster         bool   `env:"TO_IN_CLUSTER" help:"The target is the cluster that this pod runs in."`
	ToCluster           string `env:"TO_CLUSTER" help:"The target is this workload Cluster, reached by its kubeconfig Secret on the source."`

	Namespace        string   `env:"NAMESPACE" short:"n" help:"The source namespace. Without it, that of the source's context."`
	AllNamespaces    bool     `env:"ALL_NAMESPACES" short:"A" help:"Select in every namespace."`
	Cluster          []string `env:"CLUSTER" help:"Move only these Clusters."`
	Selector         string   `env:"SELECTOR" short:"l" help:"Move only the Clusters that match this label selector."`
	All              bool     `env:"ALL" help:"Move the whole namespace."`
	RequireSelection bool     `env:"REQUIRE_SELECTION" help:"Move a whole namespace only when --all says so. The templates set this."`
	ToNamespace      string   `env:"TO_NAMESPACE" help:"Put the objects into this namespace on the target."`
	KeepStatus       []string `env:"KEEP_STATUS" help:"Copy and verify the status of these kinds."`
	IncludeKind      []string `env:"INCLUDE_KIND" help:"Move dependents of these built-in kinds too."`
	AbandonKind      []string `env:"ABANDON_KIND" help:"Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."`
	Exclude          []string `env:"EXCLUDE" help:"Keep these objects out of the move, each as Kind/name or Kind/namespace/name."`
	ClassMap         []string `env:"CLASS_MAP" help:"Give the Clusters of a class another, each as old=new or old=namespace/new."`
	Conversion       string   `env:"CONVERSION" help:"A file that renames, sets, computes or drops the Clusters' variables."`
	ConversionYAML   string   `env:"CONVERSION_YAML" help:"The content of such a file."`
	DropManager      []string `env:"DROP_MANAGER" help:"Leave the entries of these field managers out of the copies."`
	IgnoreField      []string `env:"IGNORE_FIELD" help:"Copy these fields and do not compare them, each as Kind.group:path."`
	Allow            []string `env:"ALLOW" help:"Accept these risks: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address."`

	Name            string        `env:"NAME" help:"The move's name. Without it, one is made from the selection."`
	RecordNamespace string        `env:"RECORD_NAMESPACE, default=capi-pivot" help:"The namespace of the move's record, on both sides."`
	Lease           time.Duration `env:"LEASE, default=30s" help:"How long a step that has died still holds the move."`
	Wait            time.Duration `env:"WAIT, default=10m" help:"How long any one wait lasts."`
	Settle          time.Duration `env:"SETTLE" help:"A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."`
	Concurrency     int           `env:"CONCURRENCY, default=64" help:"The most requests under way to one cluster."`
	DryRun          bool          `env:"DRY_RUN" help:"Print the plan and change nothing."`

	Batch         int    `env:"BATCH, default=5" only:"move plan" help:"Move in a wave, with at most this many Clusters in a batch."`
	MaxClusters   int    `env:"MAX_CLUSTERS" only:"move plan" help:"Move at most this many Clusters in this run."`
	SkipUnready   bool   `env:"SKIP_UNREADY" only:"move plan" help:"Leave out the Clusters that a move would wait for, or that another move holds."`
	NotAfter      string `env:"NOT_AFTER" only:"move plan" help:"Start no batch after this: a duration from the plan, a time of day such as 05:00, or an RFC 3339 time."`
	FailureBudget int    `env:"FAILURE_BUDGET" only:"move plan" help:"How many batches may fail while new ones still start. Without it, none."`
	Parallel      int    `env:"PARALLEL, default=1" only:"move plan" help:"How many batches move at a time."`
	Save          bool   `env:"SAVE" only:"plan" help:"Store the plan for move-part. The templates set this."`
	PartsFile     string `env:"PARTS_FILE" only:"plan" help:"Write the parts that can run side by side to this file, as a JSON list."`
	Part          string `env:"PART" only:"move-part" help:"Which part of the stored plan to move: first, last, or one that the plan has listed."`

	ToDirectory       string   `env:"TO_DIRECTORY" only:"move backup" help:"Back up into this folder, in clusterctl's format."`
	ToFile            string   `env:"TO_FILE" only:"move backup" help:"Back up into this one file."`
	Backup            string   `env:"BACKUP" only:"move release" help:"Write a backup to this file just before the commit."`
	Recipient         []string `env:"RECIPIENT" only:"move release backup" help:"Encrypt the backup's file for these age public keys."`
	RequireEncryption bool     `env:"REQUIRE_ENCRYPTION" only:"backup" help:"Refuse to back up without a recipient. The templates set this."`
	NoPause           bool     `env:"NO_PAUSE" only:"move backup" help:"Back up without pausing or waiting: read until two readings agree."`
	FromDirectory     string   `env:"FROM_DIRECTORY" help:"Restore from this folder, in clusterctl's format."`
	FromFile          string   `env:"FROM_FILE" help:"Restore from this one file."`
	Identity          string   `env:"IDENTITY" help:"The age key file that opens an encrypted backup."`
	IdentityKey       string   `env:"IDENTITY_KEY" help:"The content of such a file. Give it as a variable, so that no process list shows it."`
	Config            string   `env:"CONFIG" help:"Accepted as by clusterctl, and not read."`

	NoRollback       bool          `env:"NO_ROLLBACK" only:"move restore" help:"Keep the state when the move gives up before its commit."`
	SourceLost       bool          `env:"SOURCE_LOST" only:"unpause rollback" help:"Work on the target alone, because the source is gone."`
	Close            bool          `env:"CLOSE" only:"unpause" help:"End the move without waiting for the Clusters to come to rest. Health checks that are still held stay paused."`
	TargetLost       bool          `env:"TARGET_LOST" only:"rollback" help:"Work on the source alone, because the target is gone."`
	FailIfPausedOver time.Duration `env:"FAIL_IF_PAUSED_OVER" only:"status" help:"Exit 5 if a move has kept its Clusters paused for longer than this."`
	Approved         string        `env:"APPROVED" only:"release move-part" help:"An approval's answer. If it is given and is not yes, the step refuses."`
	Manifest         string        `env:"MANIFEST" only:"submit" help:"The PipelineRun to start, as YAML."`
	KubeconfigFile   string        `env:"KUBECONFIG_FILE" only:"await-cluster" help:"Write the new Cluster's kubeconfig to this file."`

	Output          string `env:"OUTPUT, default=text" short:"o" help:"The report's form: text or json, mermaid for a plan, or patch for a rebase."`
	V               int    `env:"V" short:"v" help:"Log more: from 1, each request and retry."`
	HideAPIWarnings string `env:"HIDE_API_WARNINGS, default=default" help:"Which of the API servers' warnings to hide: default, all or none."`

	RunID        string `env:"RUN_ID" help:"The workflow run that this step is part of. A rollback then undoes only an attempt that this run opened."`
	RetryCount   int    `env:"RETRY_COUNT" help:"Which retry this is, for an engine without backoff. The step first waits 2s, 4s, 8s and so on, up to 1m."`
	PodName      string `env:"POD_NAME" help:"The step's pod on Tekton. Its name tells which retry this is, since Tekton's own count stays 0."`
	ProgressFile string `env:"PROGRESS_FILE" help:"Append progress to this file, as lines of done/total."`
	MessageFile  string `env:"MESSAGE_FILE" help:"Write the reason for a failure to this file."`
	SummaryFile  string `env:"SUMMARY_FILE" help:"Write a short summary to this file, as JSON."`

	// given holds the value of each flag or variable that was set.
	given map[string]string
}

// The risks that --allow accepts.
const (
	AllowEmpty            = "empty"
	AllowGitOps           = "gitops"
	AllowRollout          = "rollout"
	AllowSplitPool        = "split-pool"
	AllowOtherCredentials = "other-credentials"
	AllowDeniedDelete     = "denied-delete"
	AllowOtherAddress     = "other-address"
	AllowLiveCopy         = "live-copy"
	AllowLostOriginal     = "lost-original"
	AllowLastCopy         = "last-copy"
	AllowStayPaused       = "stay-paused"
)

// The values of --output.
const (
	OutputText    = "text"
	OutputJSON    = "json"
	OutputMermaid = "mermaid"
	OutputPatch   = "patch"
)

// Given reports whether a flag or its variable was set.
func (c *Config) Given(flag string) bool { return c.given[flag] != "" }

// Arguments returns those of the flags that were given, as a command line has them.
func (c *Config) Arguments(flags ...string) []string {
	var words []string
	for _, option := range Options() {
		switch value := c.given[option.Flag]; {
		case value == "" || !slices.Contains(flags, option.Flag):
		case option.Type == "bool":
			words = append(words, "--"+option.Flag+"="+value)
		default:
			words = append(words, "--"+option.Flag, value)
		}
	}
	return words
}

// Retries returns how often an engine that retries every failure has run this step before.
func (c *Config) Retries() int {
	ending := c.PodName[strings.LastIndex(c.PodName, "-")+1:]
	number, isRetry := strings.CutPrefix(ending, "retry")
	if count, err := strconv.Atoi(number); isRetry && err == nil {
		return max(count, c.RetryCount)
	}
	return c.RetryCount
}

// Narrows reports whether the options pick some Clusters rather than all.
func (c *Config) Narrows() bool { return len(c.Cluster) > 0 || c.Selector != "" }

// HasTarget reports whether the options name a target. As for clusterctl, a context alone is one of the usual kubeconfig.
func (c *Config) HasTarget() bool {
	return c.ToKubeconfig+c.ToKubeconfigContext+c.ToKubeconfigSecret+c.ToCluster != "" || c.ToInCluster
}

// HasOrigin reports whether the options name a backup to restore.
func (c *Config) HasOrigin() bool { return c.FromDirectory != "" || c.FromFile != "" }

// WritesBackup reports whether the options make a backup the destination.
func (c *Config) WritesBackup() bool { return c.ToDirectory != "" || c.ToFile != "" }
