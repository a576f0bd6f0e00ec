package admit

import (
	"slices"

	"github.com/capi-pivot/capi-pivot/internal/options/config"
)

// ofUnits are the rules' risks that are accepted unit by unit.
var ofUnits = []string{config.AllowGitOps, config.AllowRollout, config.AllowOtherCredentials, config.AllowDeniedDelete, config.AllowUnready}

// HasOpenRisks reports whether a risk is accepted without an object, and no check has yet said what that covers.
func (c *Checker) HasOpenRisks() bool {
	return slices.ContainsFunc(ofUnits, func(risk string) bool {
		_, isNarrowed := c.Attempt.Selection.Covered[risk]
		return !isNarrowed && slices.Contains(c.Attempt.Selection.Allow, risk)
	})
}

// narrow keeps each of these risks, where it was accepted without an object, to the units that the rules have just found it for.
func (c *Checker) narrow(risks ...string) {
	for _, risk := range risks {
		c.Attempt.Selection.Narrow(risk, c.accepted[risk].UnsortedList())
	}
	c.Request.Covered = c.Attempt.Selection.Covered
}
