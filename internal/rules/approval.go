package rules

import (
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/move"
)

// RequireApproval refuses where an approval was asked for, and its answer is not yes.
func RequireApproval(m *move.Move) error {
	if answer := m.Config.Approved; answer == "" || strings.EqualFold(answer, "yes") {
		return nil
	}
	return fault.Refuse(fault.Problem{
		Rule: "approval", Object: "move " + m.Name, Cause: "it was not approved in time", Remedy: "submit it again, and answer yes",
	})
}
