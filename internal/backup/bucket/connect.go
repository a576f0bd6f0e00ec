package bucket

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

const maxRetries = 4

// variable returns the first of these that is set. A Secret made from a file ends in a newline.
func variable(names ...string) string {
	for _, name := range names {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			return value
		}
	}
	return ""
}

// connect finds the server and the credentials, and returns the way to a client that signs for a region.
func connect(ctx context.Context, authorities string) (func(region string) (*minio.Client, error), error) {
	custom := variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")
	server, err := url.Parse(cmp.Or(custom, "https://s3.amazonaws.com"))
	if err != nil || (server.Scheme != "http" && server.Scheme != "https") || server.Host == "" || server.User != nil || strings.Trim(server.Path, "/") != "" {
		return nil, fault.Usage("AWS_ENDPOINT_URL is no server's address; write it as https://s3.example.com:9000, without a path or a user")
	}
	transport, err := trusting(authorities)
	if err != nil {
		return nil, err
	}
	keys, err := logIn(ctx, custom == "", transport)
	if err != nil {
		return nil, err
	}
	return func(region string) (*minio.Client, error) {
		client, err := minio.New(server.Host, &minio.Options{Creds: keys, Secure: server.Scheme == "https", Transport: transport, Region: region, MaxRetries: maxRetries})
		if err != nil {
			return nil, fault.Usage("AWS_ENDPOINT_URL: %w", err)
		}
		return client, nil
	}, nil
}

// trusting returns a transport that trusts these authorities and those of AWS_CA_BUNDLE, besides the system's.
func trusting(authorities string) (*http.Transport, error) {
	transport, err := minio.DefaultTransport(true)
	if err != nil {
		return nil, err
	}
	file := variable("AWS_CA_BUNDLE")
	if file != "" {
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, fault.Usage("AWS_CA_BUNDLE: %w; give the path of a PEM file", err)
		}
		authorities += "\n" + strings.TrimPrefix(string(content), "\ufeff")
	}
	if authorities == "" {
		return transport, nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !pool.AppendCertsFromPEM([]byte(authorities)) {
		return nil, fault.Usage("%s has no certificate; give the store's certificate authority as PEM", cmp.Or(file, "PIVOT_S3_CA"))
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: pool, MinVersion: tls.VersionTLS12}
	return transport, nil
}
