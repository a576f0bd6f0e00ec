package record

import (
	"errors"
	"fmt"
	"testing"
)

// This is format 1 as it is stored. Do not edit it.
const rebasedSample = `{"format":1,"name":"fleet","classMap":["old=new"],"batch":"fleet.batch.0123456789",
"cluster":{"group":"cluster.x-k8s.io","kind":"Cluster","namespace":"fleet","name":"a"},"uid":"1",
"before":{"class":{"name":"old"},"variables":[{"name":"size","value":9007199254740993}],"workers":{"machineDeployments/w":{"class":"default"}}},
"after":{"class":{"name":"new"},"workers":{"machineDeployments/w":{"class":"general"}}},"ready":["Available"],"atRest":true}`

func TestRebased_Format1StaysReadable(t *testing.T) {
	rebased, err := DecodeRebased([]byte(rebasedSample))
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(rebased.Cluster, rebased.Before, rebased.AtRest); got != "Cluster fleet/a {map[name:old] [map[name:size value:9007199254740993]] [] map[machineDeployments/w:{default []}]} true" {
		t.Errorf("got %s", got)
	}
	if _, err := DecodeRebased([]byte(`{"format": 2}`)); !errors.Is(err, ErrNewer) {
		t.Errorf("a newer format gives %v", err)
	}
}
