//go:build controllers

// Package aws tests moves under the real AWS provider, and judges them by the log of its calls to the cloud.
package aws

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab/aws"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"
)

var (
	rig *aws.Rig
	// engine joins the lab in the one test that needs it.
	engine *engines.Rig
	argo   = &engines.Argo{}
)

func TestMain(m *testing.M) {
	var err error
	if engine, err = engines.Prepare(context.Background(), engines.Setup{}, argo); err == nil { // The rig has no network.
		rig, err = aws.Start(context.Background())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	engine.Lab = rig.Lab
	defer engine.Stop()
	m.Run()
}
