package aws

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const (
	region = "eu-west-1"
	image  = "ami-00000000000000001"
)

// moto is the address of moto's server.
type moto string

// reply is the cloud's answer to a call.
type reply struct {
	status int
	header http.Header
	body   []byte
}

// startMoto starts a server that ends with the side.
func startMoto(ctx context.Context, side *lab.Side, program string) (moto, error) {
	// moto would load its thousand images into each account.
	images := filepath.Join(side.Dir, "images.json")
	port, err := lab.FreePort()
	if err = errors.Join(err, os.WriteFile(images, fmt.Appendf(nil, `[{"ami_id": %q, "name": "lab", "owner_id": "999999999999", "public": true,
  "architecture": "x86_64", "virtualization_type": "hvm", "root_device_type": "ebs"}]`, image), 0o600)); err != nil {
		return "", err
	}
	if err := side.Run("moto", []string{"MOTO_AMIS_PATH=" + images, "HOME=" + side.Dir}, program, "--host=127.0.0.1", fmt.Sprint("--port=", port)); err != nil {
		return "", err
	}
	m := moto(fmt.Sprint("http://127.0.0.1:", port))
	// moto loads a service at its first call, and two first calls at once can see it half loaded.
	for _, first := range [][2]string{{"ec2", "DescribeVpcs"}, {"autoscaling", "DescribeAutoScalingGroups"}, {"iam", "ListRoles"}} {
		if err := lab.Poll(ctx, func() error { return m.ask(ctx, providerAccount, first[0], first[1], url.Values{}, &struct{}{}) }); err != nil {
			return "", fmt.Errorf("%w\n%s", err, side.LogTail("moto"))
		}
	}
	return m, nil
}

// send makes a request in an account.
func (m moto) send(ctx context.Context, account, method, uri string, header http.Header, body []byte) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, string(m)+uri, bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header = header.Clone()
	request.Header.Set("X-Moto-Account-Id", account)
	request.Header.Del("Accept-Encoding")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply{}, err
	}
	content, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, content}, errors.Join(err, response.Body.Close())
}

// ask makes a call of the lab's own, which no ledger has, and decodes its answer.
func (m moto) ask(ctx context.Context, account, service, action string, parameters url.Values, answer any) error {
	parameters.Set("Action", action)
	got, err := m.send(ctx, account, http.MethodPost, "/", http.Header{
		"Content-Type": {"application/x-www-form-urlencoded"},
		// moto checks no signature, but reads the service and the region from it.
		"Authorization": {fmt.Sprintf("AWS4-HMAC-SHA256 Credential=%s/20260101/%s/%s/aws4_request, Signature=0", account, region, service)},
	}, []byte(parameters.Encode()))
	if err != nil {
		return err
	}
	if got.status != http.StatusOK {
		return fmt.Errorf("moto answered %s with %d: %s", action, got.status, got.body)
	}
	return xml.Unmarshal(got.body, answer)
}
