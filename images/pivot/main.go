// Command pivot moves Cluster API objects between management clusters. It is the command-line tool,
// and the one program in the image that the workflow templates run.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// stopTime is how long a step gets to end after a signal. Whatever it was doing, the next run resumes.
const stopTime = 1500 * time.Millisecond

func main() {
	klog.SetLogger(logr.Discard()) // client-go's own logs can quote request bodies.
	ctx, stop := context.WithCancelCause(context.Background())
	go stopOnSignal(stop)
	go keepMemoryLow()
	os.Exit(execute(ctx, stop, os.Args[1:]))
}

func stopOnSignal(stop context.CancelCauseFunc) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	cause := fault.Temporary("stopped by a signal (%s); the same command resumes", <-signals)
	stop(cause)
	time.Sleep(stopTime)
	fmt.Fprintln(os.Stderr, "pivot:", cause)
	os.Exit(fault.CodeTemporary)
}
