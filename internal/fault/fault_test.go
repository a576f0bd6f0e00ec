package fault

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"syscall"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestCodeAndTransient(t *testing.T) {
	for name, test := range map[string]struct {
		err       error
		code      int
		transient bool
	}{
		"throttled":          {apierrors.NewTooManyRequests("", 1), CodeTemporary, true},
		"webhook down":       {apierrors.NewInternalError(io.EOF), CodeTemporary, true},
		"refused connection": {&url.Error{Err: &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}}, CodeTemporary, true},
		"lost reply":         {&url.Error{Err: io.EOF}, CodeTemporary, true},
		"timeout":            {context.DeadlineExceeded, CodeTemporary, true},
		"conflict":           {apierrors.NewConflict(schema.GroupResource{}, "a", io.EOF), CodeTemporary, false},
		"forbidden":          {apierrors.NewForbidden(schema.GroupResource{}, "a", io.EOF), CodeFailed, false},
		"bad certificate":    {&url.Error{Err: x509.UnknownAuthorityError{}}, CodeFailed, false},
		"TLS alert":          {&net.OpError{Op: "remote error", Err: errors.New("tls: bad certificate")}, CodeFailed, false},
		"outermost decides":  {Fail("%w", Refuse(Problem{Cause: "no"})), CodeFailed, false},
	} {
		wrapped := fmt.Errorf("while working: %w", test.err)
		if Code(wrapped) != test.code || Transient(wrapped) != test.transient {
			t.Errorf("%s: got code %d, transient %t", name, Code(wrapped), Transient(wrapped))
		}
	}
}
