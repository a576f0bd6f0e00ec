package class

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/interpreter"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

func (c *Conversion) apply(cluster *object.Object, topology map[string]any) error {
	all := scopes(topology)
	own, results := all[0].values(), map[string]any{}
	facts := map[string]any{
		"name": cluster.Meta.Name, "namespace": cluster.Meta.Namespace, "labels": cluster.Meta.Labels, "version": text(topology, "version"),
	}
	for i, s := range all {
		visible := maps.Clone(own)
		maps.Copy(visible, s.values())
		variables, err := c.renamed(s.variables())
		if err != nil {
			return err
		}
		for _, a := range c.assignments {
			value, err := a.evaluate(visible, facts)
			if err != nil {
				return err
			}
			at := slices.IndexFunc(variables, func(variable map[string]any) bool { return text(variable, "name") == a.name })
			// An override of what an expression reads becomes an override of its result.
			switch overridden := i > 0; {
			case overridden && (a.program == nil || (at < 0 && reflect.DeepEqual(value, results[a.name]))):
			case at >= 0:
				variables[at]["value"] = value
			default:
				variables = append(variables, map[string]any{"name": a.name, "value": value})
			}
			if i == 0 {
				results[a.name] = value
			}
		}
		s.replace(variables)
	}
	for _, kind := range workerKinds {
		for _, workers := range entries(topology, "workers", kind) {
			if successor := c.workerClasses[text(workers, "class")]; successor != "" {
				workers["class"] = successor
			}
		}
	}
	cluster.RewriteFields(c.renamedPath)
	return nil
}

func (c *Conversion) renamed(variables []map[string]any) ([]map[string]any, error) {
	var kept []map[string]any
	seen := map[string]bool{}
	for _, variable := range variables {
		if successor, listed := c.renames[text(variable, "name")]; listed {
			variable["name"] = successor
		}
		name := text(variable, "name")
		if seen[name] {
			return nil, fmt.Errorf("a variable is renamed to %s, which the Cluster sets too; drop one of them", name)
		}
		if name != "" {
			kept, seen[name] = append(kept, variable), true
		}
	}
	return kept, nil
}

// renamedPath follows a renamed variable in managedFields, and returns nil for a dropped one.
func (c *Conversion) renamedPath(path fieldpath.Path) fieldpath.Path {
	for i := 1; i < len(path); i++ {
		list, key := path[i-1].FieldName, path[i].Key
		if list == nil || (*list != "variables" && *list != "overrides") || key == nil || len(*key) != 1 {
			continue
		}
		successor, listed := c.renames[(*key)[0].Value.AsString()]
		if listed && successor == "" {
			return nil
		} else if listed {
			path = path.Copy()
			path[i] = fieldpath.PathElement{Key: fieldpath.KeyByFields("name", successor)}
		}
		break
	}
	return path
}

func (a assignment) evaluate(variables, cluster map[string]any) (any, error) {
	if a.program == nil {
		return a.value, nil
	}
	result, _, err := a.program.Eval(map[string]any{"variables": variables, "cluster": cluster})
	var value any
	if _, isCancelled := errors.AsType[interpreter.EvalCancelledError](err); isCancelled || (err == nil && sizeOf(result) > maxValueBytes) {
		err = fmt.Errorf("it is over the cost limit, or makes a value of over %d MiB; simplify it", maxValueBytes>>20)
	} else if err == nil && result == types.NullValue {
		err = errors.New("its result is null; to remove a variable, use drop")
	} else if err == nil {
		value, err = plain(result)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s cannot be computed: %w", a.where, a.name, err)
	}
	return value, nil
}
