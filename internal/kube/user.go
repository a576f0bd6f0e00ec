package kube

import (
	"context"
	"encoding/json"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// userTimeout is short, because no move should wait for a name.
const userTimeout = 5 * time.Second

// askUser starts to ask the server who this user is.
func (c *Cluster) askUser(ctx context.Context) {
	c.user = Ahead(func() (string, error) {
		ctx, cancel := context.WithTimeout(ctx, userTimeout)
		defer cancel()
		review := authenticationv1.SelfSubjectReview{TypeMeta: metav1.TypeMeta{APIVersion: authenticationv1.SchemeGroupVersion.String(), Kind: "SelfSubjectReview"}}
		question, err := json.Marshal(review)
		if err != nil {
			return "", err
		}
		// A review is never stored. The dry run says so to whoever reads the server's audit log.
		answer, err := c.rest.Post().AbsPath("apis", review.APIVersion, "selfsubjectreviews").Param("dryRun", metav1.DryRunAll).
			SetHeader("Content-Type", runtime.ContentTypeJSON).Body(question).DoRaw(ctx)
		if err == nil {
			err = json.Unmarshal(answer, &review)
		}
		return review.Status.UserInfo.Username, err
	})
}

// User returns the user's name as the server knows it, or "" if it was not asked or did not say. c may be nil.
func (c *Cluster) User() string {
	if c == nil || c.user == nil {
		return ""
	}
	name, _ := c.user() // A server before 1.28 has no such review.
	return name
}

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
