package journal

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

const eventRetryTimeout = 10 * time.Second

var announcements = map[plan.Phase]struct{ reason, text string }{
	plan.Paused:      {"PivotPaused", "has paused this Cluster"},
	plan.Copied:      {"PivotCopied", "has copied this Cluster to the target"},
	plan.Reowned:     {"PivotReowned", "has set the owners of this Cluster's copies"},
	plan.Patched:     {"PivotPatched", "has restored the field owners of this Cluster's copies"},
	plan.Verified:    {"PivotVerified", "has found this Cluster's copies equal"},
	plan.Committed:   {"PivotCommitted", "is committed, and deletes this Cluster's objects from here"},
	plan.Released:    {"PivotReleased", "has ended this Cluster's life on the source"},
	plan.Done:        {"PivotDone", "has handed this Cluster to this management cluster"},
	plan.RollingBack: {"PivotRollingBack", "is being undone"},
	plan.RolledBack:  {"PivotRolledBack", "was undone, and has lifted its pause"},
}

// announce puts an Event on each Cluster, on the side where it lives in the attempt's present phase.
// It does so in the background, so that no Cluster stays paused for one. One that fails is only a warning.
func (j *Journal) announce(ctx context.Context, clusters []*record.Entry) {
	a, phase := j.Attempt, j.Attempt.Record.Phase
	announcement, side, arrived := announcements[phase], j.Endpoints.Source, phase.Reached(plan.Released)
	if arrived {
		side = j.Endpoints.Target
	}
	if side == nil || a.Record.Backup || (a.Record.Standby && !arrived) {
		return
	}
	message := fmt.Sprintf("Move %s %s.", a.Move, announcement.text)
	events := make([]corev1.Event, len(clusters))
	for i, cluster := range clusters {
		key, uid := cluster.Key, cluster.UID
		if arrived {
			key, uid = a.Relocation().Key(key), cluster.CopyUID
		}
		events[i] = eventOn(side, key, uid, a.Record.Attempt+"."+string(phase), announcement.reason, withReason(message, a.Record.Reason()))
	}
	// A server that has gone away meanwhile must not hold up the command's end.
	side = side.WithRetryTimeout(eventRetryTimeout)
	earlier, sent := j.eventsSent, make(chan struct{})
	j.eventsSent = sent
	go func() {
		defer close(sent)
		if earlier != nil {
			<-earlier
		}
		j.sendEvents(ctx, side, events)
	}()
}

// AnnounceRebase puts an Event on a Cluster whose class has been changed.
func (j *Journal) AnnounceRebase(ctx context.Context, cluster *object.Object, name, reason string) {
	message := withReason(fmt.Sprintf("Rebase %s has given this Cluster the class %s.", name, cluster.Class().Path()), reason)
	event := eventOn(j.Endpoints.Source, cluster.Key(), cluster.Meta.UID, "rebased."+cluster.Meta.ResourceVersion, "PivotRebased", message)
	j.sendEvents(ctx, j.Endpoints.Source.WithRetryTimeout(eventRetryTimeout), []corev1.Event{event})
}

func withReason(message, reason string) string {
	if reason == "" {
		return message
	}
	return message + " Reason: " + document.OneLine(reason)
}

// eventOn returns an Event on a Cluster. Its name ends in occasion, so that it is made only once.
func eventOn(side *kube.Cluster, key object.Key, uid types.UID, occasion, reason, message string) corev1.Event {
	now := metav1.Now()
	return corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: fmt.Sprintf("%.200s.%s", key.Name, occasion)},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: side.Kinds[object.Cluster].InUse().GroupVersion().String(), Kind: key.Kind, Namespace: key.Namespace, Name: key.Name, UID: uid,
		},
		Type: corev1.EventTypeNormal, Reason: reason, Message: message,
		Source: corev1.EventSource{Component: object.Manager}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}
}

// AwaitEvents returns once every Event has been sent, or given up.
func (j *Journal) AwaitEvents() {
	if j.eventsSent != nil {
		<-j.eventsSent
	}
}

func (j *Journal) sendEvents(ctx context.Context, side *kube.Cluster, events []corev1.Event) {
	err := kube.Each(ctx, side.Concurrency, events, func(ctx context.Context, typed corev1.Event) error {
		event, err := object.From(object.Event.WithVersion("v1"), typed)
		if err == nil {
			_, err = side.Create(ctx, event, kube.Write{Manager: object.Manager})
		}
		if apierrors.IsAlreadyExists(err) {
			return nil
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		j.Warn("an Event was not recorded: " + err.Error())
	}
}
