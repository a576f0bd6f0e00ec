package rules

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/backup/archive"
	"github.com/capi-pivot/capi-pivot/internal/check/providers"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/kube/admission"
	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/object/pausing"
	"github.com/capi-pivot/capi-pivot/internal/side/source"
)

// providers refuses a target whose controllers are missing, older or down. Whatever shows a provider on the source,
// the target has to show that it runs one too: by an available Deployment, or by a webhook that answers.
func (s Servers) providers(ctx context.Context, in Input) (result Result, _ error) {
	readOurs := kube.Ahead(func() ([]archive.Provider, error) { return s.Originals.Providers(ctx) })
	theirs, theirsErr := source.Live{Cluster: s.Endpoints.Target}.Providers(ctx)
	ours, oursErr := readOurs()
	for _, err := range []error{oursErr, theirsErr} {
		if err != nil && !fault.IsForbidden(err) {
			return result, err
		}
	}
	if theirsErr != nil { // That is left to the rule on permissions.
		return result, nil
	}
	onSource, onTarget := newWebhooks(ctx, s.Endpoints.Source), newWebhooks(ctx, s.Endpoints.Target)
	result = judgeProviders(in, ours, theirs, signs{onSource.has, func(kind schema.GroupKind) bool { return onTarget.answers(ctx, kind) }})
	return result, context.Cause(ctx)
}

// signs ask whether a kind has a provider's webhook on the source, and whether one answers on the target.
type signs struct{ onSource, answers func(schema.GroupKind) bool }

// kindsOfProvider are the selected kinds of one provider.
type kindsOfProvider struct {
	all, controlled sets.Set[schema.GroupKind]
	// isUnserved says that the rule on kinds has named the provider already.
	isUnserved bool
}

func judgeProviders(in Input, ours, theirs []archive.Provider, ask signs) (result Result) {
	used, byProvider := sets.New[schema.GroupKind](), map[string]kindsOfProvider{}
	for key, item := range in.Plan.Items {
		kind := key.GroupKind()
		isControlled := pausing.Controlled(item.Object) || (key.Is(object.Cluster) && item.Has("status", "observedGeneration"))
		if used.Has(kind) && !isControlled {
			continue
		}
		used.Insert(kind)
		name := in.providerOf(kind)
		kinds := byProvider[name]
		if _, isServed := in.TargetKinds[kind]; !isServed {
			kinds.isUnserved = true
		}
		if kinds.all = kinds.all.Union(sets.New(kind)); isControlled {
			kinds.controlled = kinds.controlled.Union(sets.New(kind))
		}
		byProvider[name] = kinds
	}
	isAnswered := func(name string) bool {
		kinds := byProvider[name]
		return slices.ContainsFunc(kinds.controlled.UnsortedList(), ask.answers) || slices.ContainsFunc(kinds.all.Difference(kinds.controlled).UnsortedList(), ask.answers)
	}
	named := sets.New[string]()
	for _, shortfall := range providers.Compare(ours, theirs, providers.Unused(used, in.SourceKinds, in.TargetKinds)) {
		switch named.Insert(shortfall.Label); {
		case byProvider[shortfall.Label].isUnserved:
		case !shortfall.Unproven:
			result.refuse(shortfall.Problem)
		case !isAnswered(shortfall.Label):
			result.doubt(in, shortfall.Problem)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byProvider)) {
		kinds := byProvider[name]
		if twin, _ := providers.Find(theirs, name); twin.Deployed || named.Has(name) || kinds.isUnserved {
			continue
		}
		// Cluster API cannot run without its webhooks. Another provider may have none, and then nothing would show it.
		if (kinds.controlled.Has(object.Cluster) || slices.ContainsFunc(kinds.controlled.UnsortedList(), ask.onSource)) && !isAnswered(name) {
			result.doubt(in, fault.Problem{
				Rule: providers.Rule, Object: "provider " + name, Remedy: "install and start it there; " + providers.HowToInstall,
				Cause: "its controller runs on the source, and the target has neither a Deployment of it nor a webhook that answers",
			})
		}
	}
	return result
}

// providerOf names a kind's provider by its label, or else by the kind's group.
func (in Input) providerOf(kind schema.GroupKind) string {
	return cmp.Or(providers.Of(kind, in.SourceKinds, in.TargetKinds), "of "+kind.Group)
}

// webhooks are those of one side. They are read only if a Deployment does not settle the question.
type webhooks struct {
	side *kube.Cluster
	read func() admission.Controllers
}

func newWebhooks(ctx context.Context, side *kube.Cluster) webhooks {
	return webhooks{side, sync.OnceValue(func() (all admission.Controllers) {
		all, _ = admission.Read(ctx, side) // What cannot be read is no evidence.
		return all
	})}
}

func (w webhooks) of(kind schema.GroupKind) []admission.Controller {
	if w.side == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(w.read().For(admissionv1.Create, w.side.Kinds[kind])), func(one admission.Controller) bool { return !one.IsProviders() })
}

func (w webhooks) has(kind schema.GroupKind) bool { return len(w.of(kind)) > 0 }

// answers sends an empty object as a dry run. Even a denial shows that the webhook runs.
func (w webhooks) answers(ctx context.Context, kind schema.GroupKind) bool {
	if !w.has(kind) {
		return false
	}
	probe := &object.Object{Kind: w.side.Kinds[kind].InUse(), Meta: metav1.ObjectMeta{Name: object.Manager + "-probe"}, Body: map[string]any{"spec": map[string]any{}}}
	if w.side.Kinds[kind].Namespaced {
		probe.Meta.Namespace = metav1.NamespaceDefault
	}
	options := w.side.Options
	options.RetryTimeout, options.Warn = min(options.RetryTimeout, 2*time.Second), func(string) {}
	_, err := w.side.With(options).Create(ctx, probe, kube.Write{Manager: object.Manager, DryRun: true})
	// The schema is checked after the mutating webhooks, and before the others.
	wasMutated := fault.HTTPStatus(err) == http.StatusUnprocessableEntity && slices.ContainsFunc(w.of(kind), func(one admission.Controller) bool { return one.Mutating })
	return err == nil || wasMutated || (kube.IsWebhookDenial(err) && fault.Code(err) != fault.CodeTemporary)
}
