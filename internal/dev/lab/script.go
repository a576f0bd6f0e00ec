package lab

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
)

// script is a T for a program that is not a test.
type script struct {
	name     string
	ctx      context.Context
	cleanups []func()
	failed   bool
}

func (s *script) Helper()                  {}
func (s *script) Name() string             { return s.name }
func (s *script) Context() context.Context { return s.ctx }
func (s *script) Cleanup(cleanup func())   { s.cleanups = append(s.cleanups, cleanup) }

func (s *script) Errorf(format string, args ...any) {
	s.failed = true
	fmt.Fprintf(os.Stderr, format+"\n", args...)
}

func (s *script) Fatalf(format string, args ...any) {
	s.Errorf(format, args...)
	runtime.Goexit()
}

// Script runs a program's body as if it were a test, cleans up also after Ctrl-C, and exits.
func Script(name string, body func(T)) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	s, done := &script{name: name, ctx: ctx}, make(chan struct{})
	go func() {
		defer close(done)
		body(s)
	}()
	<-done
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	stop()
	if s.failed {
		os.Exit(1)
	}
}
