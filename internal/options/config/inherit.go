package config

import (
	"context"
	"reflect"
	"slices"

	"github.com/sethvargo/go-envconfig"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// Inherited are the flags that a saved plan supplies without binding them.
var Inherited = []string{"name", "record-namespace", "batch", "max-clusters", "skip-unready", "not-after", "failure-budget", "parallel"}

// Values returns those of the flags that were given, with their values.
func (c *Config) Values(flags ...string) map[string]string {
	values := map[string]string{}
	for _, flag := range flags {
		if c.Given(flag) {
			values[flag] = c.given[flag]
		}
	}
	return values
}

// Inherit takes over the values of flags that were not given, and checks the options again.
func (c *Config) Inherit(values map[string]string) error {
	for flag := range values {
		if !slices.Contains(Inherited, flag) {
			return fault.Usage("a plan cannot supply --%s; save the plan again", flag)
		}
	}
	for _, option := range Options() {
		value := values[option.Flag]
		if value == "" || c.Given(option.Flag) {
			continue
		}
		parsed, variables := &Config{}, map[string]string{option.Variable: value}
		lookuper := envconfig.PrefixLookuper(variablePrefix, envconfig.MapLookuper(variables))
		if err := envconfig.ProcessWith(context.Background(), &envconfig.Config{Target: parsed, Lookuper: lookuper}); err != nil {
			return fault.Usage("--%s is %q; save the plan again", option.Flag, value)
		}
		reflect.ValueOf(c).Elem().FieldByName(option.field).Set(reflect.ValueOf(parsed).Elem().FieldByName(option.field))
		c.given[option.Flag] = value
	}
	return c.validate()
}
