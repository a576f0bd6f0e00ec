package rules

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/side/transfer"
)

var (
	saysAbsent = regexp.MustCompile(`not (be )?found|(cannot|can't|not|failed to|unable to) (find|get|fetch|look up|retrieve)|missing|exist|absent|no such|\bno \w+.* found|\bfirst\b|\byet\b`)
	saysParent = regexp.MustCompile(`\b(parent|owning|orphan\w*)\b`)
)

// waitsForAnother recognises a webhook that looks for an object which the move will have created by then.
// No two webhooks word that alike, so it goes by what is still absent, and by whether the message speaks of that.
func waitsForAnother(t *transfer.Transfer, tried object.Key, denial error, isOnSource func(error) bool) bool {
	_, message, isWebhooks := strings.Cut(strings.ToLower(denial.Error()), "denied the request")
	if !isWebhooks {
		return false
	}
	item := t.Items[tried]
	words := strings.FieldsFunc(message, func(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsDigit(char) && char != '-' })
	// A policy may well be named cluster-labels, or speak of this cluster.
	letters := strings.NewReplacer(strings.ToLower(tried.Kind), "", "thiscluster", "", "cluster-", "").Replace(strings.Join(words, ""))
	isAbsence, hasRelative := saysAbsent.MatchString(message), false
	for key, other := range t.Items {
		if key == tried || other.Ownership != transfer.Absent {
			continue
		}
		place := other.Desired.Key()
		isRelative := item.Desired.OwnedBy(other.Desired.Meta.UID) || place == item.Cluster || slices.Contains(item.Referents, place) ||
			slices.Contains(other.Referents, item.Desired.Key())
		hasRelative = hasRelative || isRelative
		byName := strings.Contains(message, `"`+key.Name+`"`) && strings.Contains(message, "not found") && !key.Is(tried.GroupKind())
		byName = byName || (key.Name != tried.Name && slices.Contains(words, key.Name) && (isAbsence || isRelative))
		byKind := strings.Contains(letters, strings.ToLower(key.Kind)) && (isRelative || (!item.Cluster.IsZero() && other.Cluster == item.Cluster))
		if byName || (byKind && (isAbsence || (isRelative && !key.Is(object.Cluster)))) {
			return true
		}
	}
	// The source's webhook of that name has let this object in, where its relatives are.
	return hasRelative && (saysParent.MatchString(message) || (!apierrors.IsInvalid(denial) && isOnSource(denial)))
}
