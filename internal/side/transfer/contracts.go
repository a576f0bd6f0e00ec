package transfer

//nolint:staticcheck // The deprecated versions are what this file is about.
import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/runtime/schema"
	addonsv1beta1 "sigs.k8s.io/cluster-api/api/addons/v1beta1"
	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1"
	controlplanev1beta1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	ipamv1beta1 "sigs.k8s.io/cluster-api/api/ipam/v1beta1"
	runtimev1alpha1 "sigs.k8s.io/cluster-api/api/runtime/v1alpha1"
	bootstrap "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/conversion"
	controlplane "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	core "sigs.k8s.io/cluster-api/core/webhooks/conversion"
	kjson "sigs.k8s.io/json"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// storedVersion is the version that Cluster API stores since v1.11.
const storedVersion = "v1beta2"

// roundTrip returns an object's body after a conversion to storedVersion and back.
type roundTrip func(*object.Object) (map[string]any, error)

// roundTrips are Cluster API's own conversions, for each kind in the version that it stored before storedVersion.
// They are run here because a server's answer cannot tell its conversion from its mutating webhooks.
var roundTrips = map[schema.GroupVersionKind]roundTrip{
	clusterv1beta1.GroupVersion.WithKind("Cluster"):                  through(core.ConvertClusterV1Beta1ToHub, core.ConvertClusterHubToV1Beta1),
	clusterv1beta1.GroupVersion.WithKind("ClusterClass"):             through(core.ConvertClusterClassV1Beta1ToHub, core.ConvertClusterClassHubToV1Beta1),
	clusterv1beta1.GroupVersion.WithKind("Machine"):                  through(core.ConvertMachineV1Beta1ToHub, core.ConvertMachineHubToV1Beta1),
	clusterv1beta1.GroupVersion.WithKind("MachineDeployment"):        through(core.ConvertMachineDeploymentV1Beta1ToHub, core.ConvertMachineDeploymentHubToV1Beta1),
	clusterv1beta1.GroupVersion.WithKind("MachineDrainRule"):         through(core.ConvertMachineDrainRuleV1Beta1ToHub, core.ConvertMachineDrainRuleHubToV1Beta1),
	clusterv1beta1.GroupVersion.WithKind("MachineHealthCheck"):       through(core.ConvertMachineHealthCheckV1Beta1ToHub, core.ConvertMachineHealthCheckHubToV1Beta1),
	clusterv1beta1.GroupVersion.WithKind("MachinePool"):              through(core.ConvertMachinePoolV1Beta1ToHub, core.ConvertMachinePoolHubToV1Beta1),
	clusterv1beta1.GroupVersion.WithKind("MachineSet"):               through(core.ConvertMachineSetV1Beta1ToHub, core.ConvertMachineSetHubToV1Beta1),
	addonsv1beta1.GroupVersion.WithKind("ClusterResourceSet"):        through(core.ConvertClusterResourceSetV1Beta1ToHub, core.ConvertClusterResourceSetHubToV1Beta1),
	addonsv1beta1.GroupVersion.WithKind("ClusterResourceSetBinding"): through(core.ConvertClusterResourceSetBindingV1Beta1ToHub, core.ConvertClusterResourceSetBindingHubToV1Beta1),
	ipamv1beta1.GroupVersion.WithKind("IPAddress"):                   through(core.ConvertIPAddressV1Beta1ToHub, core.ConvertIPAddressHubToV1Beta1),
	ipamv1beta1.GroupVersion.WithKind("IPAddressClaim"):              through(core.ConvertIPAddressClaimV1Beta1ToHub, core.ConvertIPAddressClaimHubToV1Beta1),
	runtimev1alpha1.GroupVersion.WithKind("ExtensionConfig"):         through(core.ConvertExtensionConfigV1Alpha1ToHub, core.ConvertExtensionConfigHubToV1Alpha1),

	bootstrapv1beta1.GroupVersion.WithKind("KubeadmConfig"):         through(bootstrap.ConvertKubeadmConfigV1Beta1ToHub, bootstrap.ConvertKubeadmConfigHubToV1Beta1),
	bootstrapv1beta1.GroupVersion.WithKind("KubeadmConfigTemplate"): through(bootstrap.ConvertKubeadmConfigTemplateV1Beta1ToHub, bootstrap.ConvertKubeadmConfigTemplateHubToV1Beta1),

	controlplanev1beta1.GroupVersion.WithKind("KubeadmControlPlane"): through(
		controlplane.ConvertKubeadmControlPlaneV1Beta1ToHub, controlplane.ConvertKubeadmControlPlaneHubToV1Beta1),
	controlplanev1beta1.GroupVersion.WithKind("KubeadmControlPlaneTemplate"): through(
		controlplane.ConvertKubeadmControlPlaneTemplateV1Beta1ToHub, controlplane.ConvertKubeadmControlPlaneTemplateHubToV1Beta1),
}

// A stored reference has no version, and a server looks one up each time. Any will do to compare two references.
func init() {
	anyVersion := func(_ context.Context, kind schema.GroupKind) (string, error) {
		return kind.WithVersion(storedVersion).GroupVersion().String(), nil
	}
	core.SetAPIVersionGetter(anyVersion)
	controlplane.SetAPIVersionGetter(anyVersion)
}

func through[Old, Stored any](up func(context.Context, *Old, *Stored) error, down func(context.Context, *Stored, *Old) error) roundTrip {
	return func(o *object.Object) (map[string]any, error) {
		encoded, err := o.MarshalJSON()
		if err != nil {
			return nil, err
		}
		var before, after Old
		var stored Stored
		// A field that these types lack would vanish from both sides of a comparison.
		unknown, err := kjson.UnmarshalStrict(encoded, &before, kjson.DisallowUnknownFields)
		if err = errors.Join(append(unknown, err)...); err != nil {
			return nil, err
		}
		ctx := context.Background() // The conversions only hand it to anyVersion.
		if err := errors.Join(up(ctx, &before, &stored), down(ctx, &stored, &after)); err != nil {
			return nil, err
		}
		converted, err := object.From(o.Kind, &after)
		if err != nil {
			return nil, err
		}
		return converted.Body, nil
	}
}
