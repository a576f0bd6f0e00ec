package kube

import (
	"encoding/base64"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

func TestScrub(t *testing.T) {
	c := &Cluster{secrets: &secretValues{}}
	for _, value := range []string{"password-one\n", "password-one-and-more", "one-and-more-still", "true"} {
		data := map[string]any{"key": base64.StdEncoding.EncodeToString([]byte(value))}
		c.RedactSecret(&object.Object{Kind: object.Secret.WithVersion("v1"), Body: map[string]any{"data": data}})
	}
	for text, want := range map[string]string{
		"saw password-one, twice: password-one": "saw [redacted], twice: [redacted]",
		"saw cGFzc3dvcmQtb25lCg==.":             "saw [redacted].",
		"the longer password-one-and-more wins": "the longer [redacted] wins",
		"overlap: password-one-and-more-still!": "overlap: [redacted]!",
		"a short value is true, naïve password": "a short value is true, naïve password",
	} {
		if got := c.scrub(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if got := c.WithRetryTimeout(0).scrub(text); got != want {
			t.Errorf("with a shorter retry timeout: got %q, want %q", got, want)
		}
	}
}
