package record

import (
	"strconv"
	"testing"
	"time"
)

func TestSign_KeepsTheFirstOperatorAndTheLatest(t *testing.T) {
	r := Open("m", nil)
	r.Sign(Operator{Command: "pause", Reason: "CHG-1", Time: time.Unix(1, 0)})
	r.Sign(Operator{Command: "pause", Reason: "CHG-1", Time: time.Unix(2, 0)})
	if len(r.Operators) != 1 || r.Operators[0].Time.Unix() != 1 {
		t.Fatalf("a repeated command gives %v", r.Operators)
	}
	for i := range 50 {
		r.Sign(Operator{Command: strconv.Itoa(i)})
	}
	if len(r.Operators) != mostOperators || r.Reason() != "CHG-1" || r.Operators[mostOperators-1].Command != "49" {
		t.Errorf("got %v", r.Operators)
	}
}
