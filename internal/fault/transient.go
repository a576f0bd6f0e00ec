package fault

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// Transient reports whether sending the very same request again may succeed.
func Transient(err error) bool {
	code := HTTPStatus(err)
	if code == 0 {
		return Unreachable(err)
	}
	return code == http.StatusTooManyRequests || code == http.StatusRequestTimeout ||
		(code >= http.StatusInternalServerError && code != http.StatusNotImplemented)
}

// Unreachable reports whether a request or its reply was lost on the way. A bad certificate is not that.
func Unreachable(err error) bool {
	if err == nil || HTTPStatus(err) != 0 {
		return false
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Op != "remote error" // A TLS alert: the server is there, and said no.
	}
	return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		utilnet.IsTimeout(err) || utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err) ||
		// net/http bundles its HTTP/2 errors without exporting their types.
		strings.Contains(err.Error(), "http2: ") || strings.Contains(err.Error(), "stream error: ")
}

// HTTPStatus returns the status with which an API server answered, or 0 if err is no such answer.
func HTTPStatus(err error) int {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return int(status.ErrStatus.Code)
	}
	return 0
}
