package aws

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// answerForMoto gives an empty answer to a call that moto does not have. The ledger still shows the call.
func answerForMoto(call Call) (reply, bool) {
	switch {
	case call.Action == "DescribeInstanceRefreshes", call.Action == "StartInstanceRefresh":
		return emptyResult(call), true
	case strings.HasPrefix(call.Action, "GET ") && strings.HasSuffix(call.Action, "/addons"):
		return reply{status: http.StatusOK, body: []byte("{}")}, true
	}
	return reply{}, false
}

func emptyResult(call Call) reply {
	return reply{status: http.StatusOK, body: fmt.Appendf(nil, "<%[1]sResponse><%[1]sResult/></%[1]sResponse>", call.Action)}
}

// mendRequest rewrites the parameters that AWS takes and moto fails on.
func mendRequest(call Call) {
	for _, name := range slices.Collect(maps.Keys(call.Parameters)) {
		value := call.Parameters.Get(name)
		if rule, is := strings.CutSuffix(name, ".IpProtocol"); is && value == "4" && !call.Parameters.Has(rule+".FromPort") {
			call.Parameters.Set(rule+".FromPort", "-1")
			call.Parameters.Set(rule+".ToPort", "-1")
		}
		if name == "MaxVersion" && value == "$Latest" {
			call.Parameters.Del(name)
		}
	}
}

// mendReply gives an empty list where moto fails for a load balancer that has no target group.
func mendReply(call Call, answer reply) reply {
	if call.Action == "DescribeTargetGroups" && call.Parameters.Has("LoadBalancerArn") && bytes.Contains(answer.body, []byte("TargetGroupNotFound")) {
		return emptyResult(call)
	}
	return answer
}
