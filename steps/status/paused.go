package status

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/options/config"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

// listClusters reads their metadata: of all namespaces, or else of the one that the options name. cluster may be nil.
// The watchdog fails where it may not look, since it would stay green for ever.
func listClusters(ctx context.Context, options *config.Config, cluster *kube.Cluster) (clusters []*object.Object, isWhole bool, _ error) {
	if cluster == nil || !cluster.Serves(object.Cluster) {
		return nil, false, nil
	}
	listing, err := cluster.ListMetadata(ctx, object.Cluster, "")
	if isWhole = err == nil; fault.IsForbidden(err) && options.Namespace != "" {
		listing, err = cluster.ListMetadata(ctx, object.Cluster, options.Namespace)
	}
	if fault.IsForbidden(err) && !options.Given("fail-if-paused-over") {
		cluster.Warn("the " + cluster.Side + "'s Clusters were not read, so a pause without a record would go unseen: " + err.Error())
		err = nil
	}
	return listing.Objects, isWhole, fault.RefuseDenial(err)
}

// showPaused goes by the Clusters themselves. It adds those that a move has left paused and that no open record accounts for,
// and returns a problem for each whose pause has lasted too long.
func showPaused(p flow.Parts, records []store.Listed, clusters []*object.Object, side string) (problems []fault.Problem) {
	options, open := p.Request.Options, sets.New[string]()
	for _, listed := range records {
		if listed.Err == nil && listed.IsOpen() {
			open.Insert(listed.Name)
		}
	}
	for _, cluster := range clusters {
		paused, isPaused := pauseOf(cluster, open)
		if !isPaused || (options.Name != "" && paused.Move != options.Name && !request.IsBatchOf(options.Name, paused.Move)) || !isInScope(options, cluster) {
			continue
		}
		paused.Side, paused.Next = side, "mend it, and take spec.paused off"
		if paused.Move != "" {
			paused.Next = p.Adviser.NextByName(paused.Move)
		}
		if paused.Incoming && side == kube.Source && request.ModeOfName(paused.Move) != request.Restore {
			paused.Next = "it was arriving here: see `" + p.Adviser.StatusOnSource(paused.Move) + "`"
		}
		p.Out.Report.Paused = append(p.Out.Report.Paused, paused)
		if lasted := time.Since(paused.Since); options.Given("fail-if-paused-over") && lasted > options.FailIfPausedOver {
			problems = append(problems, fault.Problem{
				Rule: "paused-too-long", Object: cluster.Key().String(), Remedy: paused.Next,
				Cause: fmt.Sprintf("%s has left it paused on the %s for %s", paused.By(), side, lasted.Round(time.Second)),
			})
		}
	}
	return problems
}

// isInScope heeds --namespace unless a move is named.
func isInScope(options *config.Config, o *object.Object) bool {
	return options.Name != "" || cmp.Or(options.Namespace, o.Meta.Namespace) == o.Meta.Namespace
}

func pauseOf(cluster *object.Object, open sets.Set[string]) (paused report.Paused, isPaused bool) {
	for _, entry := range cluster.Meta.ManagedFields {
		move := ""
		if object.IsHold(entry) {
			move = strings.Split(entry.Manager, "/")[1]
		}
		if open.Has(move) {
			return report.Paused{}, false
		}
		if (move != "" || entry.Manager == object.LeftPaused) && !isPaused {
			since := cmp.Or(entry.Time, &cluster.Meta.CreationTimestamp)
			paused, isPaused = report.Paused{Cluster: cluster.Key().Path(), Move: move, Since: since.UTC(), Incoming: object.IsHeldCopy(cluster)}, true
		}
	}
	return paused, isPaused
}
