// Package config is the one definition of pivot's options. Each field of Config is a flag and a variable,
// and the catalog generator makes a template parameter and a line of the reference from the same tags.
package config

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/rest"
)

// Config holds every option. A field's env tag, in lower case and with hyphens, is its flag.
// The commands of a move all accept it, unless an `own` tag keeps it to those that declare it.
type Config struct {
	Kubeconfig          string `env:"KUBECONFIG" group:"source" common:"true" help:"The source's kubeconfig. Without it, kubectl's rules apply, and then the pod's own cluster."`
	KubeconfigContext   string `env:"KUBECONFIG_CONTEXT" group:"source" help:"The context to use in the source's kubeconfig."`
	ToKubeconfig        string `env:"TO_KUBECONFIG" group:"source" common:"true" help:"The target's kubeconfig. An audit takes it once for each target."`
	ToKubeconfigContext string `env:"TO_KUBECONFIG_CONTEXT" group:"source" help:"The context to use in the target's kubeconfig."`
	KubeconfigSecret    string `env:"KUBECONFIG_SECRET" group:"pods" help:"The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."`
	ToKubeconfigSecret  string `env:"TO_KUBECONFIG_SECRET" group:"pods" help:"The Secret, in the pod's namespace, whose key kubeconfig leads to the target."`
	ToInCluster         bool   `env:"TO_IN_CLUSTER" group:"pods" help:"The target is the cluster that this pod runs in."`
	ToCluster           string `env:"TO_CLUSTER" group:"source" help:"The target is the workload cluster of this Cluster, reached by its kubeconfig Secret on the source."`

	Namespace        string   `env:"NAMESPACE" group:"selection" common:"true" short:"n" help:"The source namespace. Without it, that of the source's context."`
	AllNamespaces    bool     `env:"ALL_NAMESPACES" group:"selection" common:"true" short:"A" help:"Select in every namespace."`
	Cluster          []string `env:"CLUSTER" group:"selection" common:"true" help:"Move only these Clusters."`
	Selector         string   `env:"SELECTOR" group:"selection" common:"true" short:"l" help:"Move only the Clusters that match this label selector."`
	All              bool     `env:"ALL" group:"selection" help:"Move the whole namespace."`
	RequireSelection bool     `env:"REQUIRE_SELECTION" group:"pods" wired:"true" help:"Move a whole namespace only when --all says so. The templates set this."`
	ToNamespace      string   `env:"TO_NAMESPACE" group:"copies" help:"Put the objects into this namespace on the target."`
	WithNamespace    bool     `env:"WITH_NAMESPACE" group:"copies" common:"true" help:"Also copy what makes the namespaces usable: their labels, RBAC, ServiceAccounts, quotas, policies, ConfigMaps and Secrets."`
	KeepStatus       []string `env:"KEEP_STATUS" group:"copies" help:"The status of these kinds has to keep still and be equal, and travels even if a profile drops it."`
	IncludeKind      []string `env:"INCLUDE_KIND" group:"copies" help:"Move dependents of these built-in kinds too."`
	AbandonKind      []string `env:"ABANDON_KIND" group:"copies" help:"Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."`
	Include          []string `env:"INCLUDE" group:"copies" help:"Bring these objects along, each as Kind/name or Kind/namespace/name."`
	Exclude          []string `env:"EXCLUDE" group:"copies" help:"Keep these objects out of the move, each as Kind/name or Kind/namespace/name."`
	ClassMap         []string `env:"CLASS_MAP" group:"copies" help:"Give the Clusters of a class another, each as old=new or old=namespace/new."`
	Conversion       string   `env:"CONVERSION" group:"copies" help:"A file that renames, sets, computes or drops the Clusters' variables."`
	ConversionYAML   string   `env:"CONVERSION_YAML" group:"pods" help:"The content of such a file."`
	Profile          []string `env:"PROFILE" group:"copies" help:"Files with provider profiles, which add to the built-in ones or override a kind."`
	ProfileYAML      string   `env:"PROFILE_YAML" group:"pods" help:"The content of such a file."`
	DropManager      []string `env:"DROP_MANAGER" group:"copies" help:"Leave the entries of these field managers out of the copies."`
	IgnoreField      []string `env:"IGNORE_FIELD" group:"copies" help:"Copy these fields and do not compare them, each as Kind.group:path."`
	Strict           bool     `env:"STRICT, default=true" group:"copies" help:"Refuse a move that may leave a Cluster worse off. With --strict=false, each such doubt is only a warning."`
	SuspendGitOps    bool     `env:"SUSPEND_GITOPS" group:"safety" help:"Suspend the Flux or Argo CD objects that apply what is moved, and resume them in a rollback."`
	Allow            []string `env:"ALLOW" group:"safety" common:"true" help:"Accept these risks, each as RISK=OBJECT or RISK: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address, short-credential, incomplete-backup, outdated-backup, unready, other-namespace."`

	Name            string        `env:"NAME" group:"selection" help:"The move's name. Without it, one is made from the selection."`
	RecordNamespace string        `env:"RECORD_NAMESPACE, default=capi-pivot" group:"selection" help:"The namespace of the move's record, on both sides."`
	Lease           time.Duration `env:"LEASE, default=30s" group:"timing" help:"How long the Lease of a step that has died keeps other steps out."`
	Wait            time.Duration `env:"WAIT, default=10m" group:"timing" help:"How long any one wait lasts."`
	Settle          time.Duration `env:"SETTLE" group:"timing" help:"A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."`
	Concurrency     int           `env:"CONCURRENCY, default=64" group:"timing" help:"The most requests under way to one cluster."`
	DryRun          bool          `env:"DRY_RUN" group:"safety" common:"true" help:"Print the plan and change nothing."`
	SavePlan        string        `env:"SAVE_PLAN" group:"safety" own:"true" help:"With --dry-run, save the plan to this file, for approval."`
	Plan            string        `env:"PLAN" group:"safety" help:"Take the options from this saved plan, and refuse if the move is no longer that plan. In a pod, secret:NAME."`
	Reason          string        `env:"REASON" group:"output" common:"true" help:"Why this is done, such as a ticket's number. The record, the Events and the report keep it."`

	Batch         int    `env:"BATCH, default=5" group:"waves" common:"true" own:"true" help:"Move in a wave, with at most this many Clusters in a batch."`
	MaxClusters   int    `env:"MAX_CLUSTERS" group:"waves" own:"true" help:"Move at most this many Clusters in this run."`
	SkipUnready   bool   `env:"SKIP_UNREADY" group:"waves" own:"true" help:"Leave out the Clusters that a move would wait for, or that another move holds."`
	NotAfter      string `env:"NOT_AFTER" group:"waves" own:"true" help:"Start no batch after this: a duration from the plan, a time of day such as 05:00, or an RFC 3339 time."`
	FailureBudget int    `env:"FAILURE_BUDGET" group:"waves" own:"true" help:"How many batches may fail while new ones still start. Without it, none."`
	Parallel      int    `env:"PARALLEL, default=1" group:"waves" own:"true" help:"How many batches move at a time."`
	Save          bool   `env:"SAVE" group:"pods" wired:"true" own:"true" help:"Store the wave plan for move-part. The templates set this."`
	PartsFile     string `env:"PARTS_FILE" group:"pods" wired:"true" own:"true" help:"Write the parts that can run side by side to this file, as a JSON list."`
	Part          string `env:"PART" group:"pods" own:"true" help:"Which part of the stored wave plan to move: first, last, or one that the command plan has listed."`

	ToDirectory       string        `env:"TO_DIRECTORY" group:"writing" own:"true" help:"Back up into this folder, in clusterctl's format."`
	ToFile            string        `env:"TO_FILE" group:"writing" own:"true" help:"Back up into this one file, or into object storage: s3://bucket/prefix/ gets a new dated backup."`
	Backup            string        `env:"BACKUP" group:"safety" own:"true" help:"Write a backup to this file or to s3://bucket/prefix/ just before the commit. In a wave, each batch gets its own."`
	Recipient         []string      `env:"RECIPIENT" group:"writing" own:"true" help:"Encrypt the backup's file for these age public keys."`
	Keep              int           `env:"KEEP" group:"writing" own:"true" help:"Keep this many whole backups of the selection under an s3:// prefix, and remove older ones. Without it, all stay."`
	Store             string        `env:"STORE" group:"pods" own:"true" help:"Keep the backups at this s3://bucket/prefix/, in place of the engine's artifact or workspace."`
	S3CA              string        `env:"S3_CA" group:"pods" help:"Certificate authorities of the object store, as PEM text, for a pod that has no file for AWS_CA_BUNDLE."`
	MaxAge            time.Duration `env:"MAX_AGE, default=26h" group:"safety" own:"true" help:"Fail the drill if the backup is older than this."`
	RequireEncryption bool          `env:"REQUIRE_ENCRYPTION" group:"pods" wired:"true" own:"true" help:"Refuse to back up without a recipient. The templates set this."`
	NoPause           bool          `env:"NO_PAUSE" group:"writing" own:"true" help:"Back up without pausing or waiting: read until two readings agree."`
	FromDirectory     string        `env:"FROM_DIRECTORY" group:"reading" help:"Restore from this folder, in clusterctl's format."`
	FromFile          string        `env:"FROM_FILE" group:"reading" help:"Restore from this one file, or from object storage: s3://bucket/prefix/ means the newest backup there."`
	Identity          string        `env:"IDENTITY" group:"reading" help:"The age key file that opens an encrypted backup."`
	IdentityKey       string        `env:"IDENTITY_KEY" group:"reading" help:"The content of such a file. Give it as a variable, so that no process list shows it."`

	Follow           bool          `env:"FOLLOW" group:"safety" own:"true" help:"Keep the standby up to date, by watches, until it is dropped or switched over to."`
	Rebase           bool          `env:"REBASE" group:"safety" own:"true" help:"Undo the selection's last rebase, and not its move."`
	NoRollback       bool          `env:"NO_ROLLBACK" group:"safety" own:"true" help:"Keep the state when the move gives up before its commit."`
	SourceLost       bool          `env:"SOURCE_LOST" group:"safety" own:"true" help:"Work on the target alone, because the source is gone."`
	Close            bool          `env:"CLOSE" group:"safety" own:"true" help:"End the move without waiting for the Clusters to come to rest. Health checks that are still held stay paused."`
	TargetLost       bool          `env:"TARGET_LOST" group:"safety" own:"true" help:"Work on the source alone, because the target is gone."`
	FailIfPausedOver time.Duration `env:"FAIL_IF_PAUSED_OVER" group:"safety" own:"true" help:"Exit 5 if a move has kept its Clusters paused for longer than this."`
	Approved         string        `env:"APPROVED" group:"pods" own:"true" help:"An approval's answer. If it is given and is not yes, the step refuses."`
	Approval         time.Duration `env:"APPROVAL" group:"pods" wired:"true" own:"true" help:"How long to wait for the approval of a run's plan."`
	BeforeHook       string        `env:"BEFORE_HOOK" group:"pods" own:"true" help:"A WorkflowTemplate or a Task of yours, to run before each pause. If it fails, nothing is paused."`
	AfterHook        string        `env:"AFTER_HOOK" group:"pods" own:"true" help:"One to run once the Clusters are at rest on the target. If either fails, a wave stops."`
	Manifest         string        `env:"MANIFEST" group:"pods" wired:"true" own:"true" help:"The PipelineRun to start, as YAML."`
	KubeconfigFile   string        `env:"KUBECONFIG_FILE" group:"pods" wired:"true" own:"true" help:"Write the new Cluster's kubeconfig to this file."`

	Output          string `env:"OUTPUT, default=text" group:"output" common:"true" short:"o" help:"The report's form: text, json or markdown; mermaid for a plan, patch for a rebase, yaml for providers, or prometheus for status."`
	V               int    `env:"V" group:"output" short:"v" help:"Log more: from 1, each request and retry. A plan or an audit then lists every object."`
	HideAPIWarnings string `env:"HIDE_API_WARNINGS, default=default" group:"output" help:"Which of the API servers' warnings to hide: default, all or none."`

	More         string `env:"OPTIONS" group:"pods" wired:"true" help:"More flags as one text, quoted as for a shell. The steps of a move pass over each other's."`
	RetryLimit   int    `env:"RETRY_LIMIT" group:"pods" wired:"true" help:"How often to try again in this process after a temporary failure, for a step that shares its pod."`
	Parameters   string `env:"PARAMETERS" group:"pods" wired:"true" help:"A run's parameters, as a JSON list of names and values. Each counts as the flag of its name."`
	Declared     string `env:"DECLARED" group:"pods" wired:"true" help:"Those of them that the template uses itself, joined by commas. On Tekton, any value says that it uses all."`
	Alone        bool   `env:"ALONE" group:"pods" wired:"true" help:"The step is the only one of its run, so it passes over no other step's options."`
	Workflow     string `env:"WORKFLOW" group:"pods" wired:"true" help:"The Workflow that this step is part of."`
	PipelineRun  string `env:"PIPELINE_RUN" group:"pods" wired:"true" help:"The PipelineRun that this step is part of."`
	TaskRun      string `env:"TASK_RUN" group:"pods" wired:"true" help:"The TaskRun that this step is part of."`
	ResultLimit  int    `env:"RESULT_LIMIT, default=3600" group:"pods" wired:"true" help:"The most bytes for the message and the summary together."`
	RunID        string `env:"RUN_ID" group:"pods" wired:"true" help:"The workflow run that this step is part of. A rollback then undoes only an attempt that this run opened."`
	PodName      string `env:"POD_NAME" group:"pods" wired:"true" help:"The step's pod on Tekton. Its name tells which retry this is, since Tekton's own count stays 0."`
	ProgressFile string `env:"PROGRESS_FILE" group:"pods" wired:"true" help:"Append progress to this file, as lines of done/total."`
	MessageFile  string `env:"MESSAGE_FILE" group:"pods" wired:"true" help:"Write the reason for a failure to this file."`
	SummaryFile  string `env:"SUMMARY_FILE" group:"pods" wired:"true" help:"Write a short summary to this file, as JSON."`

	// RetryCount is how often this process has tried the command before.
	RetryCount int
	// Program is no option, but the words that ran this command, such as "kubectl pivot".
	Program string

	// MoreTargets are those after the first, where the target's flags were repeated.
	MoreTargets []Target
	// Source and Target take the place of the kubeconfigs, for a program that embeds the mover.
	Source, Target func() *rest.Config

	// given holds the value of each flag or variable that was set.
	given map[string]string
}

// The risks that --allow accepts, besides those of the guards.
const (
	AllowEmpty            = "empty"
	AllowGitOps           = "gitops"
	AllowRollout          = "rollout"
	AllowSplitPool        = "split-pool"
	AllowOtherCredentials = "other-credentials"
	AllowDeniedDelete     = "denied-delete"
	AllowOtherAddress     = "other-address"
	AllowShortCredential  = "short-credential"
	AllowIncompleteBackup = "incomplete-backup"
	AllowUnready          = "unready"
	AllowOtherNamespace   = "other-namespace"
)

// RunPlan is the value of --save-plan and --plan for the plan that the source keeps for the run of --run-id.
const RunPlan = "run:"

// SecretPlan begins a value of --plan that names a Secret in the pod's namespace.
const SecretPlan = "secret:"

// The values of --output.
const (
	OutputText     = "text"
	OutputJSON     = "json"
	OutputMarkdown = "markdown"
	OutputMermaid  = "mermaid"
	OutputPatch    = "patch"
	// OutputYAML is for the command providers alone, and OutputPrometheus for status.
	OutputYAML       = "yaml"
	OutputPrometheus = "prometheus"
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
	return c.ToKubeconfig+c.ToKubeconfigContext+c.ToKubeconfigSecret+c.ToCluster != "" || c.ToInCluster || c.Target != nil
}
