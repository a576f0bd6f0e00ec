package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// ErrGone says that an object was deleted, or replaced by another of its name.
var ErrGone = fault.Temporary("it is gone")

// send makes one request about key, with retries, and returns the reply's body.
// Its errors name the object and the side, and hold no Secret's data.
func (c *Cluster) send(ctx context.Context, verb string, key object.Key, build func() *rest.Request) ([]byte, error) {
	if !c.Serves(key.GroupKind()) {
		return nil, fmt.Errorf("the %s does not serve %s", c.Side, key.GroupKind())
	}
	isRead := verb == "get" || verb == "list"
	var body []byte
	err := c.retry(ctx, func(ctx context.Context) error {
		if !isRead && c.Guard != nil {
			if err := c.Guard(); err != nil {
				return err
			}
		}
		result := build().MaxRetries(0).Do(ctx)
		for _, warning := range result.Warnings() {
			if verb == "list" { // Every kind is listed, so its deprecation says nothing about this move.
				break
			}
			if key.Is(object.Secret) {
				warning.Text = key.String() + " drew a warning, whose text is withheld because it may quote the Secret"
			}
			c.Warn("the " + c.Side + " says: " + c.scrub(warning.Text))
		}
		body, _ = result.Raw()
		return result.Error()
	})
	c.Log.DebugContext(ctx, "request", "side", c.Side, "verb", verb, "object", key, "failed", err != nil)
	if err == nil {
		return body, nil
	}
	err = fmt.Errorf("%s %s on the %s: %w", verb, strings.TrimSuffix(key.String(), "/"), c.Side, c.redact(key, isRead, err))
	if fault.HTTPStatus(err) == http.StatusNotFound && !isObjectAbsent(err) && !IsWebhookDenial(err) {
		return nil, fault.Temporary("%w", err)
	}
	return nil, err
}

// sendForObject is send for a request that is answered with the object.
func (c *Cluster) sendForObject(ctx context.Context, verb string, key object.Key, build func() *rest.Request) (*object.Object, error) {
	body, err := c.send(ctx, verb, key, build)
	if err != nil {
		return nil, err
	}
	answer := &object.Object{}
	if err := answer.UnmarshalJSON(body); err != nil {
		return nil, fmt.Errorf("the %s's answer about %s is not a Kubernetes object", c.Side, key)
	}
	if strings.HasPrefix(verb, dryRunPrefix) || answer.Key() != key {
		return answer, nil
	}
	c.index.saw(key, answer.Meta.ResourceVersion)
	if key.IsData() {
		c.data.Store(answer.Meta.UID, answer)
		c.RedactSecret(answer)
	}
	return answer, nil
}

// isObjectAbsent reports whether the API server says that one named object does not exist. A 404 for a path
// that is not served, as from a proxy or a starting server, does not prove that.
func isObjectAbsent(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) && !IsWebhookDenial(err) &&
		status.ErrStatus.Details != nil && status.ErrStatus.Details.Name != ""
}

// IsWebhookDenial reports whether an admission webhook said no. It may do so with any status, such as the 404 of its own lookup.
func IsWebhookDenial(err error) bool {
	return fault.HTTPStatus(err) != 0 && strings.Contains(err.Error(), "admission webhook")
}
