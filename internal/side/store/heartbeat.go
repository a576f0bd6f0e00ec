package store

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

var leaseKind = coordinationv1.SchemeGroupVersion.WithKind("Lease")

// A standby's heartbeat is a Lease beside its mirror, which would otherwise be rewritten whole to say that nothing has changed.
func (s *Store) heartbeatKey() object.Key {
	return object.KeyOf(leaseKind.GroupKind(), s.namespace, "heartbeat-"+s.name)
}

// Beat says that a standby has all that its source had at a moment.
func (s *Store) Beat(ctx context.Context, attempt string, moment time.Time) error {
	key := s.heartbeatKey()
	lease := coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Labels: Labels("heartbeat")},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &attempt, RenewTime: &metav1.MicroTime{Time: moment}},
	}
	send := s.cluster.Create
	current, err := s.cluster.Get(ctx, key)
	if err != nil {
		return err
	} else if current != nil {
		send, lease.UID, lease.ResourceVersion = s.cluster.Update, current.Meta.UID, current.Meta.ResourceVersion
	}
	request, err := object.From(leaseKind, lease)
	if err == nil {
		_, err = send(ctx, request, kube.Write{Manager: object.Manager})
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) { // Another process has just said the same.
		return nil
	}
	return err
}

// LastBeat returns the moment of an attempt's last heartbeat, or zero if it has had none.
func (s *Store) LastBeat(ctx context.Context, attempt string) (time.Time, error) {
	current, err := s.cluster.Get(ctx, s.heartbeatKey())
	if current == nil || current.Text("spec", "holderIdentity") != attempt {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339Nano, current.Text("spec", "renewTime"))
}
