package kube

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// shortestSecret keeps values such as "true" from being blanked out of every message.
const shortestSecret = 8

// Phrases of the API server's own that help with a remedy, and cannot hold data.
var safePhrases = regexp.MustCompile(`(admission webhook|failed calling webhook|ValidatingAdmissionPolicy) ["'][a-z0-9.-]+["']` +
	`|cannot [a-z]+ resource "secrets"|exceeded quota|the object has been modified|because it is being terminated`)

// redact takes Secrets' data out of a server's error. A webhook can quote what it was sent in any form,
// so the answer to writing a Secret keeps only its status, its field paths and a few fixed phrases.
func (c *Cluster) redact(key object.Key, isRead bool, err error) error {
	failure, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return err
	}
	status := *failure.ErrStatus.DeepCopy()
	status.Message = c.scrub(status.Message)
	var fields []string
	if status.Details != nil {
		for i, cause := range status.Details.Causes {
			status.Details.Causes[i].Message = ""
			if cause.Field != "" {
				fields = append(fields, "field "+c.scrub(cause.Field))
			}
		}
	}
	if key.Is(object.Secret) && !isRead {
		facts := append([]string{http.StatusText(int(status.Code))}, safePhrases.FindAllString(status.Message, 2)...)
		status.Message = fmt.Sprintf("%s (the rest is withheld because it may quote the Secret)", strings.Join(append(facts, fields...), ", "))
	}
	return &apierrors.StatusError{ErrStatus: status}
}

// secretValues holds the Secrets' values that a message must not show. They are indexed by
// prefix, so that scrubbing does not slow down as they grow in number.
type secretValues struct {
	mutex   sync.RWMutex
	byStart map[string][]string
}

// RedactSecret redacts a Secret's values from this cluster's errors and warnings. The Secret may come from another cluster.
func (c *Cluster) RedactSecret(secret *object.Object) {
	if !secret.Is(object.Secret) {
		return
	}
	w := c.secrets
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.byStart == nil {
		w.byStart = map[string][]string{}
	}
	data, _ := object.Field[map[string]any](secret, "data")
	for _, value := range data {
		encoded, _ := value.(string)
		plain, _ := base64.StdEncoding.DecodeString(encoded)
		trimmed := strings.TrimSpace(string(plain))
		if len(trimmed) < shortestSecret {
			continue
		}
		for _, form := range []string{encoded, trimmed} {
			if start := form[:shortestSecret]; !slices.Contains(w.byStart[start], form) {
				w.byStart[start] = append(w.byStart[start], form)
			}
		}
	}
}

// scrub blanks out the values of the Secrets seen so far, for a webhook that quotes one while judging another object.
func (c *Cluster) scrub(text string) string {
	w := c.secrets
	w.mutex.RLock()
	defer w.mutex.RUnlock()
	var scrubbed strings.Builder
	for at, hiddenUntil := 0, 0; at < len(text); at++ {
		for _, value := range w.byStart[text[at:min(at+shortestSecret, len(text))]] {
			if !strings.HasPrefix(text[at:], value) {
				continue
			}
			if at >= hiddenUntil {
				scrubbed.WriteString("[redacted]")
			}
			hiddenUntil = max(hiddenUntil, at+len(value))
		}
		if at >= hiddenUntil {
			scrubbed.WriteByte(text[at])
		}
	}
	return scrubbed.String()
}
