package record

import (
	"slices"
	"time"
)

// mostOperators keeps the record small however often a step is retried.
const mostOperators = 20

// Operator is one command that worked on a move: when, who ran it, and why.
type Operator struct {
	Time    time.Time `json:"time"`
	Command string    `json:"command"`
	Version string    `json:"version,omitempty"`
	// SourceUser and TargetUser are the user as each server knows them.
	SourceUser string `json:"sourceUser,omitempty"`
	TargetUser string `json:"targetUser,omitempty"`
	Reason     string `json:"reason,omitempty"`
}

// Sign notes an operator, unless the last one differs only in time. The first, who opened the move, is always kept.
func (r *Record) Sign(operator Operator) {
	if len(r.Operators) > 0 {
		last := r.Operators[len(r.Operators)-1]
		last.Time = operator.Time
		if last == operator {
			return
		}
	}
	r.Operators = append(slices.Clone(r.Operators), operator)
	if len(r.Operators) > mostOperators {
		r.Operators = slices.Delete(r.Operators, 1, 2)
	}
}

// Reason returns the last --reason that the move was given.
func (r *Record) Reason() string {
	for _, operator := range slices.Backward(r.Operators) {
		if operator.Reason != "" {
			return operator.Reason
		}
	}
	return ""
}
