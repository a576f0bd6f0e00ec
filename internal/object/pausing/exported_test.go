package pausing

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
)

func TestImported_UndoesExported(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := userObjects.Draw(t, "original")

		exported, displaced := Exported(o)

		if exported.Paused() != o.Is(object.Cluster) || len(object.Holders(exported)) > 0 {
			t.Fatalf("a backup holds each Cluster paused, and without a hold: %+v", exported)
		}
		expectSame(t, o, Imported(exported, true, displaced))
	})
}

func TestImported_LiftsOnlyThePauseThatClusterctlSetForItsBackup(t *testing.T) {
	cluster := objecttest.New("Cluster c: {spec: {paused: true}}")
	class := objecttest.New(`ClusterClass c: {metadata: {annotations: {` + pausedAnnotation + `: ""}}}`)
	annotation := object.AnnotationPath(pausedAnnotation)
	for name, test := range map[string]struct {
		o                   *object.Object
		listed, staysPaused bool
	}{
		"clusterctl's on a Cluster":          {o: objecttest.Managed(cluster, "clusterctl", object.PausedPath)},
		"clusterctl's on a class":            {o: objecttest.Managed(class, "clusterctl", annotation)},
		"a user's on a Cluster":              {o: objecttest.Managed(cluster, "admin", object.PausedPath), staysPaused: true},
		"a user's on a class":                {o: objecttest.Managed(class, "admin", annotation), staysPaused: true},
		"clusterctl's in one of our backups": {o: objecttest.Managed(cluster, "clusterctl", object.PausedPath), listed: true, staysPaused: true},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Imported(test.o, test.listed, nil); isPaused(got) != test.staysPaused || (len(got.Meta.ManagedFields) > 0) != test.staysPaused {
				t.Errorf("got %+v, want the pause and its owner kept: %t", got, test.staysPaused)
			}
		})
	}
}
