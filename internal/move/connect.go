package move

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/record"
)

// longestOutage is how long a request is retried at most, however long --wait is.
const longestOutage = 2 * time.Minute

// Open reads the kubeconfigs, reaches the source unless it is lost, and loads the move's record.
func (m *Move) Open(ctx context.Context) error {
	if err := m.loadKubeconfigs(ctx); err != nil {
		return err
	}
	if m.IsRestore() {
		return m.openRestore(ctx)
	}
	if m.Name = nameFor(m.Config.Name, m.asked()); m.Config.WritesBackup() {
		m.Name = strings.TrimSuffix(m.Name, backupSuffix) + backupSuffix
	}
	if m.Config.SourceLost {
		return m.openWithoutSource(ctx)
	}
	if config := m.targetConfig.Config; config != nil && !m.Undoing && !m.Config.WritesBackup() {
		options := m.options("target")
		m.earlyTarget = kube.Ahead(func() (*kube.Cluster, error) { return kube.Connect(ctx, config, options) })
	}
	if err := m.connectSource(ctx); err != nil {
		return err
	}
	if m.Undoing && m.Config.Name == "" {
		if err := m.preferOpenBackup(ctx); err != nil {
			return err
		}
	}
	m.store = record.OnSource(m.Source, m.Config.RecordNamespace, m.Name)
	if _, err := m.Reload(ctx); err != nil {
		return err
	}
	return m.requireWavesSelection(ctx)
}

// preferOpenBackup points a rollback at a killed backup of its selection, whose pauses keep any move out.
func (m *Move) preferOpenBackup(ctx context.Context) error {
	backup, err := record.OnSource(m.Source, m.Config.RecordNamespace, m.Name+backupSuffix).Load(ctx)
	if backup.IsOpen() && m.Config.RunID == "" {
		m.Name = backup.Name
	}
	return asRefusal(err)
}

// OpenSource only reaches the source, for a command that is about no one move.
func (m *Move) OpenSource(ctx context.Context) error {
	if err := m.loadKubeconfigs(ctx); err != nil {
		return err
	}
	m.Selection = m.asked()
	return m.connectSource(ctx)
}

func (m *Move) connectSource(ctx context.Context) (err error) {
	m.Source, err = kube.Connect(ctx, m.sourceConfig.Config, m.options("source"))
	m.lending.discovered = time.Now()
	return asRefusal(err)
}

func (m *Move) options(side string) kube.Options {
	return kube.Options{
		Side: side, Concurrency: m.Config.Concurrency, Patience: min(m.Config.Wait, longestOutage), Log: m.Log, Warn: m.serverWarning,
		// The target's role allows no watch, and no conditional write would catch a backup that was out of date.
		MayWatch: side == "source" && !m.Config.WritesBackup() && m.Config.Backup == "",
		Guard: func() error {
			if lease := m.lease.Load(); lease != nil {
				return lease.Check()
			}
			return nil
		},
	}
}

func (m *Move) serverWarning(text string) {
	// Any mover draws these: it creates Clusters beside a paused class, and keeps finalizers as it finds them.
	expected := strings.Contains(text, "Cluster refers to ClusterClass") || strings.Contains(text, "prefer a domain-qualified finalizer name")
	fromServer := strings.Contains(text, " says: ")
	if hide := m.Config.HideAPIWarnings; !fromServer || hide == "none" || (hide == "default" && !expected) {
		m.Report.Warn(text)
	}
}

// HasTarget reports whether the options or the open move name a target.
func (m *Move) HasTarget() bool {
	return m.Config.HasTarget() || m.IsRestore() || m.Selection.ToCluster != ""
}

// ConnectTarget reaches the target, and makes sure that it is the one that the open move began with.
func (m *Move) ConnectTarget(ctx context.Context) error {
	if m.Target != nil {
		return nil
	}
	config, err := m.targetRESTConfig(ctx)
	if err != nil {
		return err
	}
	connect := m.earlyTarget
	if m.earlyTarget = nil; connect == nil {
		connect = func() (*kube.Cluster, error) { return kube.Connect(ctx, config, m.options("target")) }
	}
	target, err := connect()
	if err != nil {
		return asRefusal(err)
	}
	m.setTarget(target)
	return m.checkTarget()
}

func (m *Move) setTarget(target *kube.Cluster) {
	if m.Target = target; m.Source != nil {
		kube.Agree(m.Source, target)
		m.mirror, m.view = record.OnTarget(target, m.Config.RecordNamespace, m.Name, m.Source.ID), nil
	}
}

func (m *Move) targetRESTConfig(ctx context.Context) (*rest.Config, error) {
	switch {
	case m.targetConfig.Config != nil:
		return m.targetConfig.Config, nil
	case m.Selection.ToCluster != "" && m.Source != nil:
		kubeconfig, err := m.WorkloadKubeconfig(ctx)
		if err != nil {
			return nil, err
		}
		parsed, err := kube.ParseKubeconfig("the Secret of Cluster "+m.Selection.ToCluster, kubeconfig, "")
		return parsed.Config, err
	}
	return nil, fault.Usage("no target is given; name it with --to-kubeconfig, --to-kubeconfig-secret, --to-in-cluster or --to-cluster")
}

func (m *Move) checkTarget() error {
	if m.Target == nil || !m.Record.IsOpen() || m.Record.Target.ID == m.Target.ID {
		return nil
	}
	reached := m.Target.Config.Host
	m.Target, m.mirror = nil, nil
	return fault.Refuse(fault.Problem{
		Rule: "other-target", Object: "move " + m.Name,
		Cause:  fmt.Sprintf("it is open towards the cluster at %s, and the one at %s is another", m.Record.Target.Server, reached),
		Remedy: "name the first as the target, or undo the move first",
	})
}

// asRefusal turns a denied read into the refusal that it is.
func asRefusal(err error) error {
	if fault.HTTPStatus(err) == 403 {
		return fault.Refuse(fault.Problem{Rule: "permission", Cause: err.Error(), Remedy: "grant the roles in docs/permissions.md"})
	}
	return err
}
