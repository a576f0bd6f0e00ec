package rules

import (
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/side/endpoint"
)

// SourceDryRuns refuses a move whose originals the source would not let go. It tries, as dry runs, the writes that release makes.
type SourceDryRuns struct {
	Endpoints *endpoint.Endpoints

	// passed is the fingerprint of the last trial that left nothing open.
	passed string
}

func (t *SourceDryRuns) check(ctx context.Context, in Input) (Result, error) {
	if in.FromBackup {
		return Result{}, nil
	}
	round, err := newTrialRound(ctx, t.Endpoints.Source)
	if err != nil {
		return Result{}, err
	}
	result, err := round.run(ctx, in)
	if len(result.Problems) == 0 && err == nil && !round.deferred.Load() {
		t.passed = round.fingerprint(in)
	}
	return result, err
}

// Final begins to read the source's admission controllers, and returns the last check before the commit.
// That repeats the trial unless it has passed as things are, and marks an object for real where a dry run alone cannot tell.
func (t *SourceDryRuns) Final(ctx context.Context) func(Input) (Result, error) {
	prepare := kube.Ahead(func() (*trialRound, error) { return newTrialRound(ctx, t.Endpoints.Source) })
	return func(in Input) (Result, error) {
		round, err := prepare()
		if err != nil || round.fingerprint(in) == t.passed {
			return Result{}, err
		}
		round.final = true
		return round.run(ctx, in)
	}
}

// DeniesDeleting returns the source's denial of deleting a marked object, unless that is only for its users' sake.
func DeniesDeleting(ctx context.Context, from *kube.Cluster, key object.Key) (denial, err error) {
	denial, err = asDenial(from.TryDelete(ctx, key))
	if denial != nil && saysInUse(denial) {
		return nil, nil
	}
	return denial, err
}

// asDenial tells a server's denial from a failure to ask.
func asDenial(err error) (denial, failure error) {
	switch {
	case err == nil, errors.Is(err, kube.ErrGone), apierrors.IsConflict(err):
		return nil, nil
	case fault.HTTPStatus(err) == 0 || fault.Transient(err):
		return nil, err
	}
	return err, nil
}

func saysInUse(denial error) bool {
	return kube.IsWebhookDenial(denial) && (strings.Contains(denial.Error(), "used by") || strings.Contains(denial.Error(), "in use"))
}
