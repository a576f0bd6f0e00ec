package kube

import (
	"context"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Access is something that a user may be allowed to do. "*" stands for any verb, group or resource.
type Access struct{ Verb, Group, Resource, Subresource, Namespace string }

// Allows asks the server whether this user has the access.
func (c *Cluster) Allows(ctx context.Context, access Access) (bool, error) {
	review, err := object.From(authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectAccessReview"), authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: access.Verb, Group: access.Group, Resource: access.Resource,
			Subresource: access.Subresource, Namespace: access.Namespace,
		}},
	})
	if err != nil {
		return false, err
	}
	answer, err := c.Create(ctx, review, Write{Manager: object.Manager})
	return err == nil && answer.True("status", "allowed"), err
}
