package config

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/sethvargo/go-envconfig"
	"github.com/spf13/pflag"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

const variablePrefix = "PIVOT_"

// Option describes one field of Config.
type Option struct {
	Flag, Short, Variable, Default, Help string
	// Type is string, list, bool, int or duration.
	Type string
	// Group is its heading in a help.
	Group Group
	// Own says that only the steps which declare it accept it.
	Own bool
	// Common says that a short help has it, and Wired that only a template sets it.
	Common, Wired bool

	field string
}

// Options lists every option, in the order of Config.
func Options() []Option {
	var options []Option
	for field := range reflect.TypeFor[Config]().Fields() {
		if field.Tag.Get("env") == "" {
			continue
		}
		key, defaultValue, _ := strings.Cut(field.Tag.Get("env"), ", default=")
		typeName := strings.ToLower(field.Type.Name())
		if field.Type.Kind() == reflect.Slice {
			typeName = "list"
		}
		options = append(options, Option{
			Flag: strings.ReplaceAll(strings.ToLower(key), "_", "-"), Short: field.Tag.Get("short"), Variable: variablePrefix + key,
			Default: defaultValue, Help: field.Tag.Get("help"), Type: typeName, field: field.Name,
			Group: groupOf(field.Tag.Get("group")), Own: field.Tag.Get("own") != "",
			Common: field.Tag.Get("common") != "", Wired: field.Tag.Get("wired") != "",
		})
	}
	return options
}

// AddFlags declares the flags that a command takes.
func AddFlags(flags *pflag.FlagSet, takes func(Option) bool) {
	flags.SortFlags = false
	for _, option := range Options() {
		if !takes(option) {
			continue
		}
		switch option.Type {
		case "bool":
			flags.BoolP(option.Flag, option.Short, false, option.Help)
		case "int":
			flags.IntP(option.Flag, option.Short, 0, option.Help)
		case "duration":
			flags.DurationP(option.Flag, option.Short, time.Duration(0), option.Help)
		case "list":
			flags.StringArrayP(option.Flag, option.Short, nil, option.Help)
		default:
			flags.StringP(option.Flag, option.Short, "", option.Help)
		}
		if flag := flags.Lookup(option.Flag); option.Type != "list" {
			flag.Value, flag.DefValue = &repeated{Value: flag.Value}, option.Default
		}
	}
}

// Load reads and checks the options. A flag beats its variable, and an empty variable is unset.
// With an error it still returns the options that say where to report it.
func Load(ctx context.Context, flags *pflag.FlagSet, getenv func(string) string) (*Config, error) {
	return LoadInRun(ctx, flags, getenv, func(Option) bool { return false })
}

// LoadInRun is Load for a step whose run has other steps, which take the options that it passes over.
func LoadInRun(ctx context.Context, flags *pflag.FlagSet, getenv func(string) string, passesOver func(Option) bool) (*Config, error) {
	config := &Config{}
	direct := func(flag string) string { return valueOf(flags.Lookup(flag), getenv(VariableOf(flag))) }
	more, moreErr := readAdded(direct)
	var blank error
	values, given := map[string]string{}, map[string]string{}
	for _, option := range Options() {
		flag, added := flags.Lookup(option.Flag), more.Lookup(option.Flag)
		moreErr = cmp.Or(moreErr, checkOnce(option, flag), checkOnce(option, added))
		if added.Changed {
			moreErr = cmp.Or(moreErr, option.refuseAdded(valueOf(added, ""), direct, flag != nil || (passesOver(option) && direct("alone") != "true")))
		}
		// A variable that narrows a selection is never passed over, since a template sets the same for all its steps.
		if flag == nil && (option.Own || option.Group != Selecting) {
			continue
		}
		value := direct(option.Flag)
		if added.Changed && moreErr == nil {
			flag, value = added, valueOf(added, "")
		}
		if value != "" || (flag != nil && flag.Changed) {
			blank = cmp.Or(blank, checkNotBlank(option, value))
		}
		if value != "" {
			values[option.Variable], given[option.Flag] = value, value
		}
	}
	lookuper := envconfig.PrefixLookuper(variablePrefix, envconfig.MapLookuper(values))
	if err := envconfig.ProcessWith(ctx, &envconfig.Config{Target: config, Lookuper: lookuper}); err != nil {
		return &Config{Output: values["PIVOT_OUTPUT"], MessageFile: direct("message-file"), SummaryFile: direct("summary-file")},
			describeBadVariable(err, values)
	}
	config.given = given
	config.useStore()
	var err error
	config.MoreTargets, err = config.moreTargets(flags, more)
	return config, cmp.Or(moreErr, blank, err, config.validate())
}

// VariableOf returns the name of a flag's variable.
func VariableOf(flag string) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// valueOf returns a flag's value as its variable would have it, or unset if the flag was not given.
func valueOf(flag *pflag.Flag, unset string) string {
	if flag == nil || !flag.Changed {
		return unset
	}
	if list, isList := flag.Value.(pflag.SliceValue); isList {
		return strings.Join(list.GetSlice(), ",")
	}
	return flag.Value.String()
}

// checkNotBlank refuses a selection that is there but empty: a script's unset variable must not move a whole namespace.
func checkNotBlank(option Option, value string) error {
	parts := []string{value}
	if option.Type == "list" {
		parts = strings.Split(value, ",")
	}
	selects := option.Flag == "cluster" || option.Flag == "selector"
	mayBeEmpty := value == "" && !selects
	if !mayBeEmpty && slices.ContainsFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" }) {
		return fault.Usage("--%s (%s) has an empty value; give one, or leave the option out", option.Flag, option.Variable)
	}
	return nil
}

func describeBadVariable(err error, values map[string]string) error {
	examples := map[string]string{"bool": "true or false", "int": "a whole number", "duration": "a duration such as 30s or 10m"}
	for _, option := range Options() {
		if strings.HasPrefix(err.Error(), option.field+":") || strings.HasPrefix(err.Error(), option.field+"(") {
			return fault.Usage("%s is %q; set it to %s", option.Variable, values[option.Variable], examples[option.Type])
		}
	}
	return fault.Usage("%w", err)
}
