package approval

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/side/store"
)

const runPlanField = "plan.json.gz"

// RunStore keeps the plan of one workflow run beside the source's records, so that the run needs no volume.
// It is a Secret because the plan has the conversion, which may set a password.
type RunStore struct {
	Source           *kube.Cluster
	Namespace, RunID string
}

// RunPlanName returns the name of the Secret with a run's plan.
func RunPlanName(runID string) string { return "plan-" + digest([]byte(runID)) }

func (s RunStore) key() object.Key {
	return object.KeyOf(object.Secret, s.Namespace, RunPlanName(s.RunID))
}

// Save stores the plan, and sets its Digest.
func (s RunStore) Save(ctx context.Context, p *Plan) error {
	p.Format = Format
	encoded, err := json.Marshal(p)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(encoded)
	if err = cmp.Or(err, packer.Close()); err != nil {
		return err
	}
	if packed.Len() > corev1.MaxSecretSize {
		return fault.Usage("the plan of these %d objects does not fit into a Secret; select fewer Clusters, or use the template capi-pivot-sweep", len(p.Objects))
	}
	secret, err := object.From(object.Secret.WithVersion("v1"), corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.key().Name, Labels: store.Labels("run-plan")},
		Data:       map[string][]byte{runPlanField: packed.Bytes()},
	})
	if err != nil {
		return err
	}
	if err = s.Source.Put(ctx, secret); apierrors.IsNotFound(err) {
		return fault.Usage("the source has no namespace %s to keep the plan in; create it, as `kubectl apply -k rbac/source` does", s.Namespace)
	}
	p.Digest = digestOf(encoded)
	return fault.RefuseDenial(err)
}

// Load reads the plan.
func (s RunStore) Load(ctx context.Context) (*Plan, error) {
	found, err := s.Source.Get(ctx, s.key())
	if err != nil {
		return nil, fault.RefuseDenial(err)
	} else if found == nil {
		return nil, fault.Usage("this run's plan, %s, is gone, as it is once the run has ended; submit a new run, which also finishes a move that is open", s.key())
	}
	var secret corev1.Secret
	if err := found.Into(&secret); err != nil {
		return nil, err
	}
	var content []byte
	unpacker, err := gzip.NewReader(bytes.NewReader(secret.Data[runPlanField]))
	if err == nil {
		content, err = io.ReadAll(io.LimitReader(unpacker, largestFile))
	}
	if err != nil {
		return nil, fault.Usage("this run's plan, %s, is damaged: %w; submit a new run", s.key(), err)
	}
	return decode(s.key().String(), content)
}

// Drop deletes the plan, if there is one.
func (s RunStore) Drop(ctx context.Context) error { return s.Source.Drop(ctx, s.key()) }
