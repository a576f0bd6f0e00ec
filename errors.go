package pivot

import (
	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// Class says what a caller should do about an error. Its number is the command line's exit code. Test for one with errors.Is.
type Class int

// The classes of error.
const (
	// ErrRefused says that a rule forbids the work, and that the call has changed nothing.
	ErrRefused Class = fault.CodeRefused
	// ErrUsage says that an option or a rest.Config is wrong.
	ErrUsage Class = fault.CodeUsage
	// ErrFailed says that a person has to look.
	ErrFailed Class = fault.CodeFailed
	// ErrTemporary says that the same call may succeed later.
	ErrTemporary Class = fault.CodeTemporary
)

func (c Class) Error() string {
	return map[Class]string{ErrRefused: "refused", ErrUsage: "wrong usage", ErrFailed: "failed", ErrTemporary: "temporary failure"}[c]
}

// Error is what Plan, Move and Rollback fail with.
type Error struct {
	Class Class
	// Problems are the findings, if rules or guards have made any.
	Problems []Problem
	// Next says how to finish or undo a move that is left open.
	Next string

	cause error
}

func (e *Error) Error() string { return e.cause.Error() }

// Unwrap returns the class and the cause, such as context.Canceled.
func (e *Error) Unwrap() []error { return []error{e.Class, e.cause} }
