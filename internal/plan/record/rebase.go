package record

import (
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/class"
)

// Rebase is what the wave of a rebase keeps from run to run.
type Rebase struct {
	Undoing bool `json:"undoing,omitempty"`
	// Batch is the size of its batches, which a rollback keeps to.
	Batch int `json:"batch"`
	// Earlier are the Clusters that the runs before this one have done.
	Earlier   []string  `json:"earlier,omitempty"`
	Operators Operators `json:"operators,omitempty"`
	Plan      string    `json:"plan,omitempty"`
}

// RebasedFormat is the version of Rebased's stored form.
const RebasedFormat = 1

// Rebased is the way back from one Cluster's last rebase. It is saved before the Cluster is written.
type Rebased struct {
	Format int `json:"format"`
	// Name and ClassMap are the rebase's, and Batch is the name of the Cluster's batch.
	Name     string     `json:"name"`
	ClassMap []string   `json:"classMap"`
	Batch    string     `json:"batch"`
	Cluster  object.Key `json:"cluster"`
	UID      types.UID  `json:"uid"`

	Before class.Settings `json:"before"`
	After  class.Settings `json:"after"`
	// Owners are the field managers of Before.
	Owners []metav1.ManagedFieldsEntry `json:"owners,omitempty"`
	// Ready are the Cluster's conditions that held before, and have to hold again.
	Ready []string `json:"ready,omitempty"`
	// Watched says that a controller looked after the Cluster when it was written, so that it has to be seen at rest.
	Watched bool `json:"watched,omitempty"`
	AtRest  bool `json:"atRest,omitempty"`
}

// DecodeRebased reads a stored one, and keeps its integers exact.
func DecodeRebased(content []byte) (*Rebased, error) {
	rebased := &Rebased{}
	err := kjson.Unmarshal(content, rebased)
	switch {
	case rebased.Format > RebasedFormat:
		return nil, fmt.Errorf("it has the %w %d", ErrNewer, rebased.Format)
	case err != nil || rebased.Format < 1 || rebased.UID == "" || rebased.Before.Class == nil || rebased.After.Class == nil:
		return nil, errors.New("it is damaged")
	}
	return rebased, nil
}
