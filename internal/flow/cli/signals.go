package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// stopTime is how long a step gets to end after a signal. Whatever it was doing, the next run resumes.
const stopTime = 1500 * time.Millisecond

func stopOnSignal(stop context.CancelCauseFunc, files *resultFiles) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	cause := fault.Temporary("stopped by a signal (%s); the same command resumes", <-signals)
	files.noteStop(cause)
	stop(cause)
	time.Sleep(stopTime)
	fmt.Fprintln(os.Stderr, "pivot:", cause)
	os.Exit(fault.CodeTemporary)
}
