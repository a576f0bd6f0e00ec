package aws

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
	"github.com/capi-pivot/capi-pivot/internal/dev/lab/capi"
)

const (
	providerModule    = "sigs.k8s.io/cluster-api-provider-aws/v2"
	providerVersion   = "v2.13.0"
	providerName      = "capa"
	providerNamespace = "capa-system"
)

// provider is the AWS provider's program and CRDs.
type provider struct {
	source, program   string
	crds, conversions []*lab.Object
}

// buildProvider builds in the provider's own module, whose go.sum pins all that it requires.
func buildProvider(ctx context.Context) (p provider, err error) {
	if p.source, err = lab.Download(ctx, providerModule+"@"+providerVersion); err != nil {
		return p, err
	}
	if p.program, err = lab.Tool(ctx, p.source, providerName+"-"+providerVersion, lab.Builder(ctx, p.source, ".")); err != nil {
		return p, err
	}
	err = p.readCRDs()
	return p, err
}

// readCRDs follows the provider's kustomization, which leaves out some of the files beside it.
func (p *provider) readCRDs() error {
	dir := filepath.Join(p.source, "config", "crd")
	found, err := lab.ReadManifests(filepath.Join(dir, "kustomization.yaml"))
	if err != nil {
		return err
	}
	contracts, _, contractsErr := unstructured.NestedStringMap(found[0].Object, "commonLabels")
	bases, _, basesErr := unstructured.NestedStringSlice(found[0].Object, "resources")
	patches, _, err := unstructured.NestedStringSlice(found[0].Object, "patchesStrategicMerge")
	err = errors.Join(contractsErr, basesErr, err)
	ownLabels := map[string]map[string]string{}
	for _, file := range patches {
		read, readErr := lab.ReadManifests(filepath.Join(dir, file))
		err = errors.Join(err, readErr)
		for _, patch := range read {
			switch {
			case strings.Contains(file, "webhook_in_"):
				p.conversions = append(p.conversions, patch)
			case strings.Contains(file, "label_in_"):
				ownLabels[patch.GetName()] = patch.GetLabels()
			}
		}
	}
	for _, file := range bases {
		read, readErr := lab.ReadCRDs(filepath.Join(dir, file))
		p.crds, err = append(p.crds, read...), errors.Join(err, readErr)
	}
	for _, crd := range p.crds {
		labels := map[string]string{"clusterctl.cluster.x-k8s.io": ""}
		maps.Copy(labels, contracts)
		maps.Copy(labels, ownLabels[crd.GetName()])
		crd.SetLabels(labels)
	}
	return err
}

func (p provider) manager(endpoint string) capi.Manager {
	return capi.Manager{
		Name: providerName, Program: p.program, Source: p.source, Conversions: p.conversions,
		Args: []string{"--wait-infra-period=3s"}, // An EKS control plane would wait a minute for its AWSManagedCluster.
		Env: []string{
			"AWS_ENDPOINT_URL=" + endpoint, "AWS_REGION=" + region, "AWS_EC2_METADATA_DISABLED=true",
			"AWS_ACCESS_KEY_ID=" + providerAccount, "AWS_SECRET_ACCESS_KEY=none", "POD_NAMESPACE=" + providerNamespace,
		},
	}
}
