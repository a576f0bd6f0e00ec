package aws

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Call is one request of a provider to the cloud.
type Call struct {
	// Side is the name of the side that made it. Action is the API's name for it; for EKS, it is the method and the path.
	Side, Action string
	// Parameters are those of a query API. Body is that of any other.
	Parameters url.Values
	Body       string
	Status     int

	account string
}

var accessKey = regexp.MustCompile(`Credential=(\w+)/`)

func readCall(side string, r *http.Request) (Call, error) {
	body, err := io.ReadAll(r.Body)
	key := accessKey.FindStringSubmatch(r.Header.Get("Authorization"))
	if err != nil || key == nil {
		return Call{}, cmp.Or(err, fmt.Errorf("%s %s is not signed", r.Method, r.URL))
	}
	call := Call{Side: side, account: key[1]}
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		call.Parameters, err = url.ParseQuery(string(body))
		call.Action = call.Parameters.Get("Action")
		return call, err
	}
	_, target, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	call.Action, call.Body = cmp.Or(target, r.Method+" "+r.URL.Path), string(body)
	return call, nil
}

func (c Call) payload() string { return c.Parameters.Encode() + c.Body }

// Mentions reports whether the call has the text.
func (c Call) Mentions(text string) bool { return strings.Contains(c.Action+c.payload(), text) }

var (
	reads = regexp.MustCompile(`^(Describe|List|Get|GET )`)
	// The provider repeats these on a load balancer at every reconcile, with or without a move.
	recurring = []string{"ModifyLoadBalancerAttributes", "SetSecurityGroups", "ConfigureHealthCheck"}
)

// IsChange reports whether the call asks for a change, whether or not the cloud made it.
func (c Call) IsChange() bool {
	return !reads.MatchString(c.Action) && !slices.Contains(recurring, c.Action)
}

func (c Call) String() string {
	return fmt.Sprintf("%s: %s (%d) %.300s", c.Side, c.Action, c.Status, c.payload())
}

// Ledger is calls, in the order in which they were answered.
type Ledger []Call

// Where returns the calls that match.
func (l Ledger) Where(matches func(Call) bool) Ledger {
	return slices.DeleteFunc(slices.Clone(l), func(call Call) bool { return !matches(call) })
}

// Changes returns the calls that ask for a change.
func (l Ledger) Changes() Ledger { return l.Where(Call.IsChange) }

func (l Ledger) String() string {
	var text strings.Builder
	for _, call := range l {
		fmt.Fprintln(&text, " ", call)
	}
	return text.String()
}
