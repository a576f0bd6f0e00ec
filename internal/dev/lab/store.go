package lab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// The keys of the lab's object store. No output may show the secret one.
const (
	StoreAccessKey = "lab"
	StoreSecretKey = SecretMarker + "-store"
)

// Store is a real S3 server on loopback.
type Store struct {
	URL    string
	Client *minio.Client

	process *Process
}

// FetchStore finds or installs the server, for a program that is about to lose the network.
func FetchStore(ctx context.Context) (string, error) { return Program(ctx, "weed", "seaweedfs") }

// StartStore starts one, with its files in the lab's folder.
func (l *Lab) StartStore(ctx context.Context) (*Store, error) {
	program, err := FetchStore(ctx)
	dir, dirErr := os.MkdirTemp(l.Dir, "store-")
	if err = errors.Join(err, dirErr); err != nil {
		return nil, err
	}
	users, log := filepath.Join(dir, "users.json"), filepath.Join(dir, "log")
	err = os.WriteFile(users, fmt.Appendf(nil, `{"identities": [{"name": "lab", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]}]}`,
		StoreAccessKey, StoreSecretKey), 0o600)
	args := []string{
		"server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", "-s3.config=" + users, "-s3.port.iceberg=0",
		"-master.volumeSizeLimitMB=64", "-volume.max=100", "-master.electionTimeout=500ms", "-master.heartbeatInterval=100ms",
	}
	var port int
	for _, flag := range strings.Fields("master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc s3.port") {
		var portErr error
		port, portErr = FreePort()
		args, err = append(args, fmt.Sprintf("-%s=%d", flag, port)), errors.Join(err, portErr)
	}
	if err != nil {
		return nil, err
	}
	address := fmt.Sprint("127.0.0.1:", port)
	s := &Store{URL: "http://" + address}
	if s.Client, err = minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(StoreAccessKey, StoreSecretKey, ""), Region: "us-east-1", MaxRetries: 1}); err != nil {
		return nil, err
	}
	if s.process, err = Serve(log, nil, program, args...); err != nil {
		return nil, err
	}
	if err := Poll(ctx, func() error {
		_ = s.Client.MakeBucket(ctx, Bucket, minio.MakeBucketOptions{}) // The write shows whether it is there.
		_, err := s.Client.PutObject(ctx, Bucket, "ready", bytes.NewReader(make([]byte, 4096)), 4096, minio.PutObjectOptions{})
		return err
	}); err != nil {
		s.Stop()
		output, _ := os.ReadFile(log)
		return nil, fmt.Errorf("the store does not serve: %w\n%s", err, output)
	}
	return s, nil
}

// Bucket is the one that a Store begins with.
const Bucket = "backups"

// Stop ends the server.
func (s *Store) Stop() { s.process.Kill() }

// Env returns the variables that lead pivot to the store, and to no metadata service.
func (s *Store) Env() []string {
	return []string{"AWS_ENDPOINT_URL=" + s.URL, "AWS_ACCESS_KEY_ID=" + StoreAccessKey, "AWS_SECRET_ACCESS_KEY=" + StoreSecretKey, "AWS_EC2_METADATA_DISABLED=true"}
}

// Put writes a file.
func (s *Store) Put(t T, key string, content []byte) {
	t.Helper()
	_, err := s.Client.PutObject(t.Context(), Bucket, key, bytes.NewReader(content), int64(len(content)), minio.PutObjectOptions{})
	Must(t, err)
}

// Keys returns all that is below a prefix, in order.
func (s *Store) Keys(t T, prefix string) (keys []string) {
	t.Helper()
	for file := range s.Client.ListObjectsIter(t.Context(), Bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		Must(t, file.Err)
		keys = append(keys, file.Key)
	}
	return keys
}
