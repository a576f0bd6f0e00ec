package kube

import (
	"context"
	"encoding/json"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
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
