package bucket

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

const (
	// credentialTimeout ends the wait for a metadata service, which a machine outside the cloud does not have.
	credentialTimeout = 10 * time.Second
	giveCredentials   = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or give the pod a workload identity; " +
		"~/.aws/config is not read, and `aws configure export-credentials --format env` prints the variables for a login there"
	workloadIdentity = "the workload identity"
)

// logIn returns credentials that have given keys once.
func logIn(ctx context.Context, isAWS bool, transport http.RoundTripper) (*credentials.Credentials, error) {
	keys, origin, err := findCredentials(isAWS)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, credentialTimeout)
	defer cancel()
	found, err := keys.GetWithContext(&credentials.CredContext{Client: &http.Client{Transport: transport}, Context: ctx})
	switch {
	case origin == workloadIdentity && fault.Unreachable(err):
		return nil, fault.Temporary("%s gives no credentials for the object store: %w; try again", origin, err)
	case origin == workloadIdentity && err != nil:
		return nil, fault.Usage("%s gives no credentials for the object store: %w; check AWS_ROLE_ARN, and whom that role trusts", origin, err)
	case err != nil:
		return nil, fault.Usage("%s gives no credentials for the object store: %w; %s", origin, err, giveCredentials)
	case found.SignerType.IsAnonymous() || found.SecretAccessKey == "":
		return nil, fault.Usage("%s gives no credentials for the object store; %s", origin, giveCredentials)
	}
	return keys, nil
}

// findCredentials takes the first source that is set up. The library's chain would go on after one that fails, and hide why.
func findCredentials(isAWS bool) (_ *credentials.Credentials, origin string, _ error) {
	profile := variable("AWS_PROFILE")
	switch {
	case variable("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY") != "":
		return credentials.NewStaticV4(variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"), variable("AWS_SESSION_TOKEN")), "half a pair of keys", nil
	case profile == "" && variable("AWS_WEB_IDENTITY_TOKEN_FILE") != "":
		return credentials.NewIAM(variable("AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL")), workloadIdentity, nil
	}
	// Without a file's name, the library would read ~/.aws/config too, and run the programs that it names.
	file, section := credentialsFile(), cmp.Or(profile, "default")
	isSetUp, err := hasLogin(file, section)
	switch {
	case err != nil:
		return nil, "", err
	case isSetUp:
		return credentials.NewFileAWSCredentials(file, section), "the profile " + section + " in " + file, nil
	case profile != "":
		return nil, "", fault.Usage("the credentials file has no login for the profile %s, which AWS_PROFILE names; %s", profile, giveCredentials)
	case variable("AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") != "":
		return credentials.NewIAM(""), workloadIdentity, nil
	case isAWS && !strings.EqualFold(variable("AWS_EC2_METADATA_DISABLED"), "true"):
		return credentials.NewIAM(variable("AWS_EC2_METADATA_SERVICE_ENDPOINT")), "the machine's own role", nil
	}
	return nil, "", fault.Usage("there are no credentials for the object store; %s", giveCredentials)
}

// credentialsFile returns the path of the shared credentials file, or "" if there is none.
func credentialsFile() string {
	file := variable("AWS_SHARED_CREDENTIALS_FILE")
	if home, err := os.UserHomeDir(); file == "" && err == nil {
		file = filepath.Join(home, ".aws", "credentials")
	}
	if _, err := os.Stat(file); err != nil {
		return ""
	}
	return file
}

// hasLogin reports whether a profile says how to log in, whether or not that works.
func hasLogin(file, profile string) (bool, error) {
	if file == "" {
		return false, nil
	}
	profiles, err := ini.Load(file)
	if err != nil { // The parser's error may quote a key.
		return false, fault.Usage("%s cannot be read as a credentials file; check its permissions, and that it has only [profile] and name = value lines", file)
	}
	return slices.ContainsFunc(profiles.Section(profile).KeyStrings(), func(name string) bool {
		return strings.HasPrefix(name, "aws_") || strings.HasPrefix(name, "sso_") || name == "credential_process"
	}), nil
}
