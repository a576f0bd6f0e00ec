package aws

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
)

// account is the part of the cloud that one Cluster has to itself.
type account struct {
	id       string
	moto     moto
	workload *workload

	// mutex lets one call in at a time, because moto's models have no locks.
	mutex sync.Mutex
	// clusterGroup is the security group of its EKS cluster.
	clusterGroup string
	// lockedOut is the side whose calls are denied, if any.
	lockedOut string
}

// serve passes a provider's call on to moto, and makes up for what moto lacks.
func (a *account) serve(r *http.Request, call Call) (reply, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if call.Side == a.lockedOut {
		return reply{status: http.StatusForbidden}, nil
	}
	if answer, lacking := answerForMoto(call); lacking {
		return answer, nil
	}
	ctx := context.WithoutCancel(r.Context())
	call.Parameters = maps.Clone(call.Parameters) // The ledger has what was asked.
	mendRequest(call)
	answer, err := a.moto.send(ctx, a.id, r.Method, r.URL.RequestURI(), r.Header, []byte(call.payload()))
	if err != nil {
		return answer, err
	}
	answer = mendReply(call, answer)
	if answer.status != http.StatusOK || a.workload == nil {
		return answer, nil
	}
	if strings.Contains(call.Action, " /clusters") {
		if answer.body, err = a.completeEKS(ctx, call, answer.body); err != nil {
			return answer, err
		}
	}
	if call.IsChange() && (call.Mentions("Instances") || call.Mentions("AutoScalingGroup") || call.Mentions("/node-groups")) {
		running, err := a.instances(ctx)
		if err != nil {
			return answer, err
		}
		return answer, a.workload.setNodes(ctx, running)
	}
	return answer, nil
}

func (a *account) ask(ctx context.Context, service, action string, parameters url.Values, answer any) error {
	return a.moto.ask(ctx, a.id, service, action, parameters, answer)
}

// do is ask for a call whose answer is of no use.
func (a *account) do(ctx context.Context, service, action string, parameters url.Values) error {
	return a.ask(ctx, service, action, parameters, &struct{}{})
}

type instance struct {
	ID   string `xml:"instanceId"`
	Zone string `xml:"placement>availabilityZone"`
}

// instances returns those that run.
func (a *account) instances(ctx context.Context) ([]instance, error) {
	var found struct {
		Instances []instance `xml:"reservationSet>item>instancesSet>item"`
	}
	err := a.ask(ctx, "ec2", "DescribeInstances", url.Values{"Filter.1.Name": {"instance-state-name"}, "Filter.1.Value.1": {"running"}}, &found)
	return found.Instances, err
}
