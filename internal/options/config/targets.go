package config

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// Target is one more management cluster for an audit.
type Target struct{ Kubeconfig, Context string }

const targetFlag, targetContextFlag = "to-kubeconfig", "to-kubeconfig-context"

// repeated is a flag that keeps all its values, and stands for the first.
type repeated struct {
	pflag.Value
	all []string
}

func (r *repeated) Set(value string) error {
	if r.all = append(r.all, value); len(r.all) > 1 {
		return nil
	}
	return r.Value.Set(value)
}

// checkOnce refuses a second value that would replace the first.
func checkOnce(option Option, flag *pflag.Flag) error {
	if flag == nil || option.Flag == targetFlag || option.Flag == targetContextFlag {
		return nil
	}
	if values, isRepeated := flag.Value.(*repeated); isRepeated && len(slices.Compact(slices.Clone(values.all))) > 1 {
		return fault.Usage("--%s is given more than once, and takes one value; leave the others out", option.Flag)
	}
	return nil
}

// moreTargets pairs the kubeconfigs with the contexts. One that is given once goes with each of the others.
func (c *Config) moreTargets(sets ...*pflag.FlagSet) (targets []Target, _ error) {
	all := func(name, first string) []string {
		for _, flags := range sets {
			if flag := flags.Lookup(name); flag != nil && len(flag.Value.(*repeated).all) > 1 {
				return flag.Value.(*repeated).all
			}
		}
		return []string{first}
	}
	files, contexts := all(targetFlag, c.ToKubeconfig), all(targetContextFlag, c.ToKubeconfigContext)
	if len(files) > 1 && len(contexts) > 1 && len(files) != len(contexts) {
		return nil, fault.Usage("--%s is given %d times and --%s %d times; give a context for each kubeconfig", targetFlag, len(files), targetContextFlag, len(contexts))
	}
	for i := 1; i < max(len(files), len(contexts)); i++ {
		one := Target{files[min(i, len(files)-1)], contexts[min(i, len(contexts)-1)]}
		if one == (Target{}) || !c.HasTarget() {
			return nil, fault.Usage("--%s or --%s has an empty value; give one, or leave the option out", targetFlag, targetContextFlag)
		}
		targets = append(targets, one)
	}
	return targets, nil
}
