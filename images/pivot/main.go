// Command pivot moves Cluster API objects between management clusters. It is the command-line tool,
// and the one program in the image that the workflow templates run.
package main

import (
	"os"

	"github.com/capi-pivot/capi-pivot/internal/flow/cli"
	"github.com/capi-pivot/capi-pivot/steps"
)

// version is set when the image is built. Any other build takes its module's.
var version string

func main() { os.Exit(cli.Main(steps.Steps, version, os.Args[1:])) }
