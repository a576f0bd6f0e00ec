// Command warm fetches and builds the programs of other projects that the tests run.
package main

import (
	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/aws"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/engines"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/flux"
)

func main() {
	lab.Script("warm", func(t lab.T) {
		_, err := capi.Build(t.Context())
		lab.Must(t, err)
		_, err = capi.BuildOld(t.Context())
		lab.Must(t, err)
		_, err = capi.Tool(t.Context(), "cmd/clusterctl")
		lab.Must(t, err)
		_, err = lab.Program(t.Context(), "actionlint", "actionlint")
		lab.Must(t, err)
		_, err = lab.Program(t.Context(), "kubectl", "kubernetes-client")
		lab.Must(t, err)
		_, err = lab.Promtool(t.Context())
		lab.Must(t, err)
		_, err = lab.FetchStore(t.Context())
		lab.Must(t, err)
		_, err = flux.Build(t.Context())
		lab.Must(t, err)
		lab.Must(t, engines.Build(t.Context(), &engines.Argo{}, &engines.Tekton{}))
		_, err = aws.Build(t.Context())
		lab.Must(t, err)
	})
}
