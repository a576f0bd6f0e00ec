package restored

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/objecttest"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

func TestDrivers(t *testing.T) {
	backedUp := time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)
	cluster := &record.Entry{Key: objecttest.Key("Cluster a"), UID: "original"}
	left := record.Departure{Cluster: "fleet/a", UID: "original", To: "there", Server: "https://there", At: backedUp.Add(time.Hour)}
	cameBack := record.Departure{Cluster: "fleet/a", UID: "copy", To: "here", At: left.At.Add(time.Hour)}
	renamed := record.Departure{Cluster: "fleet/a", UID: "original", CopyUID: "renamed", To: "here", At: left.At}
	onward := record.Departure{Cluster: "prod/a", UID: "renamed", To: "there", At: cameBack.At}
	longAgo := record.Departure{Cluster: "fleet/a", UID: "older", To: "there", At: backedUp.Add(-time.Hour)}
	for name, test := range map[string]struct {
		found others
		want  string
	}{
		"nothing":                   {others{}, ""},
		"the original":              {others{clusters: map[types.UID]object.Key{"original": objecttest.Key("Cluster old/a")}}, "Cluster old/a: the target has it"},
		"a Machine's provider ID":   {others{machines: map[string]object.Key{"lab://1": objecttest.Key("Machine old/m")}}, "Machine old/m: it has the provider ID lab://1"},
		"a pool's":                  {others{machines: map[string]object.Key{"lab://3": objecttest.Key("Machine old/m")}}, "Machine old/m: it has the provider ID lab://3"},
		"other machines":            {others{machines: map[string]object.Key{"lab://9": objecttest.Key("Machine old/m")}}, ""},
		"a move since the backup":   {others{departures: []record.Departure{left}}, "Cluster fleet/a: since the backup, a move has taken it from here to the cluster at https://there"},
		"two, by another namespace": {others{departures: []record.Departure{onward, renamed}}, "Cluster fleet/a: since the backup"},
		"and one back":              {others{departures: []record.Departure{cameBack, left}}, ""},
		"a move before the backup":  {others{departures: []record.Departure{longAgo}}, ""},
	} {
		test.found.target, test.found.backedUp = "here", backedUp
		machines := objecttest.Objects("Machine m: {spec: {providerID: 'lab://1'}}", "MachinePool p: {spec: {providerIDList: ['lab://2', 'lab://3']}}")
		got := ""
		for _, doubt := range test.found.drivers(cluster, machines) {
			got += doubt.Object.String() + ": " + doubt.Cause
		}
		if !strings.HasPrefix(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
