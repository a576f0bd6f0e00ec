// Package admission finds the webhooks and policies that a cluster puts before its writes.
package admission

import (
	"context"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Controller is one admission webhook or policy.
type Controller struct {
	Name     string
	Mutating bool
	// OfProvider says that Cluster API or one of its providers installed it.
	OfProvider bool
	// Expressions is the CEL that it decides by. Of a webhook, only its match conditions can be known.
	Expressions string
	// Version changes with its configuration.
	Version string

	rules []admissionv1.RuleWithOperations
}

// Controllers are all that a cluster has.
type Controllers []Controller

// configuration has the fields of all four kinds.
type configuration struct {
	Webhooks []struct {
		Name            string
		Rules           []admissionv1.RuleWithOperations
		MatchConditions []expression
	}
	Spec struct {
		MatchConstraints struct {
			ResourceRules []admissionv1.RuleWithOperations
		}
		MatchConditions, Variables, Validations []expression
	}
}

type expression struct{ Expression string }

// Read lists a cluster's admission controllers.
func Read(ctx context.Context, cluster *kube.Cluster) (Controllers, error) {
	kinds := []string{"ValidatingWebhookConfiguration", "MutatingWebhookConfiguration", "ValidatingAdmissionPolicy", "MutatingAdmissionPolicy"}
	all, err := kube.Collect(ctx, len(kinds), kinds, func(ctx context.Context, name string) (ofKind []Controller, _ error) {
		kind := schema.GroupKind{Group: admissionv1.GroupName, Kind: name}
		if !cluster.Serves(kind) {
			return nil, nil
		}
		listing, err := cluster.List(ctx, kind, "", "")
		for _, o := range listing.Objects {
			if o.Meta.Labels["app.kubernetes.io/part-of"] == object.Manager { // The fence lets the mover pass.
				continue
			}
			found, err := controllersIn(o)
			if err != nil {
				return ofKind, err
			}
			ofKind = append(ofKind, found...)
		}
		return ofKind, err
	})
	slices.SortFunc(all, func(a, b Controller) int { return strings.Compare(a.Name+a.Version, b.Name+b.Version) })
	return all, err
}

func controllersIn(o *object.Object) (Controllers, error) {
	var read configuration
	if err := o.Into(&read); err != nil {
		return nil, err
	}
	_, ofProvider := o.Meta.Labels[clusterv1.ProviderNameLabel]
	controller := func(name string, rules []admissionv1.RuleWithOperations, expressions ...[]expression) Controller {
		one := Controller{
			Name: name, Mutating: strings.HasPrefix(o.Kind.Kind, "Mutating"), OfProvider: ofProvider, Version: o.Meta.ResourceVersion, rules: rules,
		}
		for _, written := range slices.Concat(expressions...) {
			one.Expressions += written.Expression + "\n"
		}
		return one
	}
	var found Controllers
	for _, webhook := range read.Webhooks {
		found = append(found, controller(webhook.Name, webhook.Rules, webhook.MatchConditions))
	}
	if spec := read.Spec; len(spec.MatchConstraints.ResourceRules) > 0 {
		found = append(found, controller(o.Meta.Name, spec.MatchConstraints.ResourceRules, spec.MatchConditions, spec.Variables, spec.Validations))
	}
	return found, nil
}

// For returns those that may see an operation on a kind. Selectors and conditions are left to the server.
func (all Controllers) For(operation admissionv1.OperationType, kind object.Kind) Controllers {
	hasAny := func(list []string, wanted ...string) bool {
		return slices.ContainsFunc(list, func(one string) bool { return one == "*" || slices.Contains(wanted, one) })
	}
	return slices.DeleteFunc(slices.Clone(all), func(controller Controller) bool {
		return !slices.ContainsFunc(controller.rules, func(rule admissionv1.RuleWithOperations) bool {
			return (slices.Contains(rule.Operations, operation) || slices.Contains(rule.Operations, admissionv1.OperationAll)) &&
				hasAny(rule.APIGroups, kind.Group) && hasAny(rule.Resources, kind.Resource, "*/*", kind.Resource+"/*")
		})
	})
}

// Behind returns the controller that a server's denial names, or an empty one.
func (all Controllers) Behind(denial error) Controller {
	for _, controller := range all {
		if strings.Contains(denial.Error(), `webhook "`+controller.Name+`"`) || strings.Contains(denial.Error(), "Policy '"+controller.Name+"'") {
			return controller
		}
	}
	return Controller{}
}

// Fingerprint is equal for two readings if no controller has changed between them.
func (all Controllers) Fingerprint() string {
	var text strings.Builder
	for _, controller := range all {
		text.WriteString(controller.Name + "@" + controller.Version + " ")
	}
	return "[" + text.String() + "]"
}

// Mutators names the webhooks that may have changed an object. It reads one cluster's once, when it is first asked.
type Mutators struct {
	once        sync.Once
	controllers Controllers
}

// Suspects words which of them see a kind, as the end of a sentence, or is "" if none does.
func (m *Mutators) Suspects(ctx context.Context, cluster *kube.Cluster, groupKind schema.GroupKind) string {
	m.once.Do(func() {
		m.controllers, _ = Read(ctx, cluster) // It only adds a name to a message.
	})
	names, kind := sets.New[string](), cluster.Kinds[groupKind]
	for _, controller := range slices.Concat(m.controllers.For(admissionv1.Create, kind), m.controllers.For(admissionv1.Update, kind)) {
		if controller.Mutating {
			names.Insert(controller.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return ", perhaps by the admission webhook " + strings.Join(sets.List(names), " or ")
}

// IsProviders reports whether its label or its name shows it to be a provider's.
func (c Controller) IsProviders() bool {
	return c.OfProvider || strings.HasSuffix(c.Name, "."+object.Cluster.Group)
}
