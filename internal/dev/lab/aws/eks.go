package aws

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// eksRoles are the roles that the provider expects of an account, for control planes, instances and node groups.
var eksRoles = []string{"eks-controlplane", "nodes", "eks-nodegroup"}

const roleSuffix = ".cluster-api-provider-aws.sigs.k8s.io"

func (a *account) createRoles(ctx context.Context) (err error) {
	for _, role := range eksRoles {
		err = errors.Join(err, a.do(ctx, "iam", "CreateRole", url.Values{"RoleName": {role + roleSuffix}, "AssumeRolePolicyDocument": {"{}"}}))
	}
	return err
}

// eksObjects is what the lab reads of EKS's answers.
type eksObjects struct {
	Cluster *struct {
		Name               string
		ResourcesVpcConfig struct{ SubnetIDs []string }
	}
	Nodegroup *nodegroup
}

type nodegroup struct {
	NodegroupName string
	Subnets       []string
	ScalingConfig struct{ DesiredSize int }
}

// completeEKS does what EKS does behind a call and moto leaves out, and returns the answer that EKS would give.
func (a *account) completeEKS(ctx context.Context, call Call, body []byte) ([]byte, error) {
	var objects eksObjects
	var answer map[string]any
	if err := errors.Join(json.Unmarshal(body, &objects), json.Unmarshal(body, &answer)); err != nil {
		return nil, err
	}
	var err error
	switch {
	case objects.Cluster != nil:
		if call.IsChange() {
			err = a.createClusterGroup(ctx, objects.Cluster.Name, objects.Cluster.ResourcesVpcConfig.SubnetIDs[0])
		}
		err = errors.Join(err, unstructured.SetNestedField(answer, a.workload.url, "cluster", "endpoint"),
			unstructured.SetNestedField(answer, base64.StdEncoding.EncodeToString(a.workload.certificate), "cluster", "certificateAuthority", "data"),
			unstructured.SetNestedField(answer, a.clusterGroup, "cluster", "resourcesVpcConfig", "clusterSecurityGroupId"))
	case objects.Nodegroup != nil:
		if call.IsChange() {
			err = a.createScalingGroup(ctx, *objects.Nodegroup)
		}
		err = errors.Join(err, unstructured.SetNestedField(answer, kubernetesVersion, "nodegroup", "version"),
			unstructured.SetNestedSlice(answer, []any{map[string]any{"name": objects.Nodegroup.NodegroupName}}, "nodegroup", "resources", "autoScalingGroups"))
	case call.Mentions("/node-groups/") && strings.HasSuffix(call.Action, "/update-config"):
		var wanted nodegroup
		if err = json.Unmarshal([]byte(call.Body), &wanted); err == nil && call.Mentions("desiredSize") {
			err = a.do(ctx, "autoscaling", "SetDesiredCapacity", url.Values{
				"AutoScalingGroupName": {path.Base(path.Dir(call.Action))}, "DesiredCapacity": {fmt.Sprint(wanted.ScalingConfig.DesiredSize)},
			})
		}
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(answer)
}

// createClusterGroup makes the security group that EKS gives each cluster.
func (a *account) createClusterGroup(ctx context.Context, cluster, subnet string) error {
	var network struct {
		VPC string `xml:"subnetSet>item>vpcId"`
	}
	if err := a.ask(ctx, "ec2", "DescribeSubnets", url.Values{"SubnetId.1": {subnet}}, &network); err != nil {
		return err
	}
	var group struct {
		ID string `xml:"groupId"`
	}
	err := a.ask(ctx, "ec2", "CreateSecurityGroup", url.Values{
		"GroupName": {"eks-cluster-sg-" + cluster}, "GroupDescription": {"EKS"}, "VpcId": {network.VPC},
		"TagSpecification.1.ResourceType": {"security-group"}, "TagSpecification.1.Tag.1.Key": {"aws:eks:cluster-name"}, "TagSpecification.1.Tag.1.Value": {cluster},
	}, &group)
	a.clusterGroup = group.ID
	return err
}

// createScalingGroup gives a node group its instances, in a group of the same name.
func (a *account) createScalingGroup(ctx context.Context, group nodegroup) error {
	name := []string{group.NodegroupName}
	if err := a.do(ctx, "autoscaling", "CreateLaunchConfiguration", url.Values{"LaunchConfigurationName": name, "ImageId": {image}, "InstanceType": {instanceType}}); err != nil {
		return err
	}
	return a.do(ctx, "autoscaling", "CreateAutoScalingGroup", url.Values{
		"AutoScalingGroupName": name, "LaunchConfigurationName": name, "VPCZoneIdentifier": {strings.Join(group.Subnets, ",")},
		"MinSize": {"0"}, "MaxSize": {"10"}, "DesiredCapacity": {fmt.Sprint(group.ScalingConfig.DesiredSize)},
	})
}
