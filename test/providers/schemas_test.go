//go:build providers

package providers

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// unchecked are the kinds for which PROVIDER_CRDS has no CRD, by profile.
var unchecked = map[string][]string{
	"azure": {
		"*.resources.azure.com", "*.network.azure.com", "*.containerservice.azure.com", "*.kubernetesconfiguration.azure.com", "*.authorization.azure.com",
		"*.compute.azure.com", "*.containerregistry.azure.com", "*.keyvault.azure.com", "*.managedidentity.azure.com", "*.storage.azure.com",
	},
	"digitalocean": {"DOCluster.infrastructure.cluster.x-k8s.io"},
	"etcdadm":      {"EtcdadmCluster.etcdcluster.cluster.x-k8s.io"},
	"oci":          {"OCICluster.infrastructure.cluster.x-k8s.io", "OCIManagedCluster.infrastructure.cluster.x-k8s.io"},
	"outscale":     {"OscCluster.infrastructure.cluster.x-k8s.io"},
}

func TestProfiles_AgreeWithTheSchemas(t *testing.T) {
	for _, one := range profile.BuiltIn() {
		t.Run(one.Name, func(t *testing.T) {
			mistakes, absent := checkProfile(one)
			for _, mistake := range mistakes {
				t.Error(mistake)
			}
			if want := slices.Sorted(slices.Values(unchecked[one.Name])); !slices.Equal(absent, want) {
				t.Errorf("the kinds without a CRD are %v, want %v", absent, want)
			}
		})
	}
}

func TestProfiles_TheCheckFindsMistakes(t *testing.T) {
	for traits, want := range map[string]string{
		"references: [{path: spec.identityRefs, kind: Secret}]":                       "has no spec.identityRefs",
		"references: [{path: spec.controlPlaneEndpoint, kind: Secret}]":               "holds no name",
		"references: [{path: spec.identityRef, kind: Login.acme.example}]":            "no CRD has Login.acme.example",
		"references: [{path: spec.identityRef, when: {sort: Secret}, kind: Secret}]":  "has no spec.identityRef.sort",
		"references: [{path: spec.identityRef, when: {type: Secrets}, kind: Secret}]": "is never Secrets",
		"references: [{selector: spec.identityRef, kind: Secret}]":                    "has no spec.identityRef.matchLabels",
		"ignoreReferences: [spec.*.nothing]":                                          "has no spec.*.nothing",
		"pause: {field: spec.tags}":                                                   "is no boolean",
		"warn: {unless: status.nothing, reason: why}":                                 "has no status.nothing",
	} {
		parsed, err := profile.Parse("test", "{format: 1, name: test, kinds: {OpenStackCluster.infrastructure.cluster.x-k8s.io: {"+traits+"}}}")
		lab.Must(t, err)
		if mistakes, _ := checkProfile(parsed[0]); len(mistakes) != 1 || !strings.Contains(mistakes[0], want) {
			t.Errorf("%s: got %q, want %q", traits, mistakes, want)
		}
	}
}

// checkProfile returns what a profile says that the schemas do not bear out, and its kinds that have no CRD.
func checkProfile(one profile.Profile) (mistakes, absent []string) {
	for name, traits := range one.Kinds {
		var described []*kind
		for _, known := range kinds {
			if known.Group == name.Group && (known.Kind == name.Kind || name.Kind == profile.AnyKind) {
				described = append(described, known)
			}
		}
		if len(described) == 0 {
			absent = append(absent, name.String())
			continue
		}
		check := newSchemaCheck(name.String(), described...)
		check.traits(traits)
		mistakes = append(mistakes, check.mistakes...)
	}
	if len(one.References) > 0 {
		check := newSchemaCheck("every kind", slices.Collect(maps.Values(kinds))...)
		for _, reference := range one.References {
			check.reference(reference)
		}
		mistakes = append(mistakes, check.mistakes...)
	}
	slices.Sort(absent)
	return mistakes, absent
}

// schemaCheck holds paths against the fields of some kinds, of which one has to have each.
type schemaCheck struct {
	subject  string
	fields   map[string]*apiextensionsv1.JSONSchemaProps
	mistakes []string
}

func newSchemaCheck(subject string, described ...*kind) *schemaCheck {
	check := &schemaCheck{subject: subject, fields: map[string]*apiextensionsv1.JSONSchemaProps{}}
	for _, one := range described {
		if one.schema != nil {
			check.collect("", one.schema)
		}
	}
	return check
}

// collect notes a field and all below it. A list stands for its elements, and KEY for any key of a map.
func (c *schemaCheck) collect(path string, field *apiextensionsv1.JSONSchemaProps) {
	for field.Items != nil {
		field = field.Items.Schema
	}
	c.fields[strings.TrimPrefix(path, ".")] = field
	for name, inner := range field.Properties {
		c.collect(path+"."+name, &inner)
	}
	if values := field.AdditionalProperties; values != nil && values.Schema != nil {
		c.collect(path+".KEY", values.Schema)
	}
}

func (c *schemaCheck) fail(format string, args ...any) {
	c.mistakes = append(c.mistakes, c.subject+": "+fmt.Sprintf(format, args...))
}

// find returns the fields that a path leads to, of which there must be one at least.
func (c *schemaCheck) find(path profile.Path) (found []string) {
	for field := range c.fields {
		if path.Is(field) {
			found = append(found, field)
		}
	}
	if len(found) == 0 {
		c.fail("the schema has no %s", path)
	}
	return found
}

func (c *schemaCheck) traits(traits *profile.Traits) {
	for _, reference := range traits.References {
		c.reference(reference)
	}
	paths := slices.Clone(traits.IgnoreReferences)
	for _, verdict := range []profile.Verdict{traits.Skip, traits.Refuse, traits.Warn, traits.DropStatus, traits.Relocatable} {
		for _, condition := range []profile.Condition{verdict.If, verdict.Unless} {
			for path, value := range condition.Terms {
				if paths = append(paths, path); value != "" {
					c.allows(string(path), value)
				}
			}
		}
	}
	for _, path := range paths {
		if path != "" && !strings.HasPrefix(string(path), "metadata.") { // No schema lists labels or annotations.
			c.find(path)
		}
	}
	if traits.KeepStatus {
		c.find("status")
	}
	if pause := traits.Pause.Field; pause != "" && len(c.find(profile.Path(pause))) > 0 && c.fields[pause].Type != "boolean" {
		c.fail("%s is no boolean", pause)
	}
}

func (c *schemaCheck) reference(reference profile.Reference) {
	if kinds[schema.GroupKind(reference.Kind)] == nil {
		c.fail("no CRD has %s", reference.Kind)
	}
	if reference.Selector != "" {
		c.find(reference.Selector + ".matchLabels")
	}
	if reference.Path == "" {
		return
	}
	for _, field := range c.find(reference.Path) {
		holder := field
		if c.fields[field].Type == "string" {
			holder = field[:strings.LastIndex(field, ".")]
		} else if c.fields[field+".name"] == nil {
			c.fail("%s holds no name", field)
		}
		for name, value := range reference.When {
			c.allows(holder+"."+name, value)
		}
	}
}

func (c *schemaCheck) allows(field, value string) {
	if len(c.find(profile.Path(field))) == 0 {
		return
	}
	isValue := func(allowed apiextensionsv1.JSON) bool { return string(allowed.Raw) == strconv.Quote(value) }
	if enum := c.fields[field].Enum; len(enum) > 0 && !slices.ContainsFunc(enum, isValue) {
		c.fail("%s is never %s", field, value)
	}
}
