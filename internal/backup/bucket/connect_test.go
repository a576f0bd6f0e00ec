package bucket

import (
	"crypto/sha1"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// useStore leaves no AWS variable but those of a store on loopback, so that nothing else can be asked. It returns the folder ~/.aws.
func useStore(t *testing.T, store http.HandlerFunc) string {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	server, home := httptest.NewServer(store), t.TempDir()
	t.Cleanup(server.Close)
	t.Setenv("HOME", home)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	return filepath.Join(home, ".aws")
}

func listBackups(t *testing.T) ([]Dated, error) {
	t.Helper()
	place, err := Open(t.Context(), "s3://backups/hub/", "", 0)
	if err != nil {
		return nil, err
	}
	return place.List(t.Context())
}

const oneBackup = `<ListBucketResult><Contents><Key>hub/fleet_20260101T000000.000Z_0123456789ab_k3xq7a.tar.gz.age</Key><Size>1</Size></Contents></ListBucketResult>`

func TestOpen_FollowsTheBucketToItsRegion(t *testing.T) {
	redirect := func(w http.ResponseWriter) {
		w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
		w.WriteHeader(http.StatusMovedPermanently)
		_, _ = fmt.Fprint(w, "<Error><Code>PermanentRedirect</Code></Error>")
	}
	malformed := func(w http.ResponseWriter) {
		w.WriteHeader(http.StatusBadRequest)
		_, _ = fmt.Fprint(w, "<Error><Code>AuthorizationHeaderMalformed</Code><Region>eu-west-1</Region></Error>")
	}
	for name, test := range map[string]struct {
		region string
		refuse func(http.ResponseWriter)
	}{
		"the right region":    {"eu-west-1", redirect},
		"a redirect":          {"us-west-2", redirect},
		"a refused signature": {"us-west-2", malformed},
		"no region":           {"", redirect},
	} {
		t.Run(name, func(t *testing.T) {
			useStore(t, func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.URL.Query().Has("location"): // The manual does not ask for this right.
					w.WriteHeader(http.StatusForbidden)
				case strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/"):
					_, _ = fmt.Fprint(w, oneBackup)
				default:
					test.refuse(w)
				}
			})
			t.Setenv("AWS_ACCESS_KEY_ID", "id")
			t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
			t.Setenv("AWS_REGION", test.region)
			if all, err := listBackups(t); err != nil || len(all) != 1 {
				t.Errorf("got %v, %v", all, err)
			}
		})
	}
}

func TestOpen_TakesTheFirstCredentialsThatAreSetUp(t *testing.T) {
	const (
		startURL = "http://127.0.0.1:1/start"
		keys     = "aws_access_key_id = %s\naws_secret_access_key = hunter2\n"
		// Its login has expired, and it names no region, so there is no portal to ask.
		signOn = "sso_start_url = " + startURL + "\nsso_account_id = 1\nsso_role_name = admin\n"
	)
	for name, test := range map[string]struct{ profile, credentials, config, signer, refusal string }{
		"the default profile":          {credentials: "[default]\n" + fmt.Sprintf(keys, "file"), signer: "file"},
		"a named profile":              {profile: "ops", credentials: "[ops]\n" + fmt.Sprintf(keys, "ops"), signer: "ops"},
		"no file":                      {signer: "container"},
		"only other profiles":          {credentials: "[ops]\n" + fmt.Sprintf(keys, "ops"), signer: "container"},
		"a default without a login":    {credentials: "[default]\nregion = eu-west-1\n", signer: "container"},
		"keys in the config file":      {config: "[default]\n" + fmt.Sprintf(keys, "config"), signer: "container"},
		"a broken config file":         {credentials: "[default]\n" + fmt.Sprintf(keys, "file"), config: "[default", signer: "file"},
		"a profile of the config file": {profile: "ops", config: "[profile ops]\n" + signOn, refusal: "aws configure export-credentials"},
		"an expired login":             {credentials: "[default]\n" + signOn, refusal: "aws sso login"},
		"a named, expired login":       {profile: "ops", credentials: "[ops]\n" + signOn, refusal: "aws sso login"},
		"half a pair of keys":          {credentials: "[default]\naws_secret_access_key = hunter2\n", refusal: "aws_access_key_id"},
		"a broken credentials file":    {credentials: "[default]\nhunter2\n", refusal: "credentials cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := useStore(t, func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.URL.Path == "/container":
					_, _ = fmt.Fprint(w, `{"AccessKeyId": "container", "SecretAccessKey": "secret", "Expiration": "2999-01-01T00:00:00Z"}`)
				case strings.Contains(r.Header.Get("Authorization"), "Credential="+test.signer+"/"):
					_, _ = fmt.Fprint(w, oneBackup)
				default:
					t.Errorf("the store was asked with %.50s", r.Header.Get("Authorization"))
					w.WriteHeader(http.StatusForbidden)
				}
			})
			t.Setenv("AWS_REGION", "eu-west-1")
			t.Setenv("AWS_PROFILE", test.profile)
			t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", os.Getenv("AWS_ENDPOINT_URL")+"/container")
			login := fmt.Sprintf("sso/cache/%x.json", sha1.Sum([]byte(startURL)))
			if err := os.MkdirAll(filepath.Join(dir, "sso/cache"), 0o700); err != nil {
				t.Fatal(err)
			}
			for file, content := range map[string]string{"credentials": test.credentials, "config": test.config, login: `{"expiresAt": "2001-01-01T00:00:00Z"}`} {
				if content == "" {
					continue
				}
				if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}

			all, err := listBackups(t)

			if test.refusal == "" && (err != nil || len(all) != 1) {
				t.Errorf("got %v, %v", all, err)
			}
			if message := fmt.Sprint(err); test.refusal != "" && (fault.Code(err) != fault.CodeUsage || !strings.Contains(message, test.refusal) || strings.Contains(message, "hunter2")) {
				t.Errorf("got %v, want %q", err, test.refusal)
			}
		})
	}
}
