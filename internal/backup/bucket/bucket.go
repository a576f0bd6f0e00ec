// Package bucket keeps backups in an S3-compatible store: their names, finding the newest, and removing old ones.
//
// It knows a backup only as bytes, and only by its name. A file whose name is not of its own making is never listed or removed.
package bucket

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// Place is a prefix or a single key in a bucket.
type Place struct {
	client      *minio.Client
	bucket, key string
	// timeout is how long one transfer or listing may take.
	timeout time.Duration
}

// Open prepares the way to an s3:// address. It finds the credentials, and the bucket's region.
func Open(ctx context.Context, address string, ca string, timeout time.Duration) (*Place, error) {
	bucket, key, _ := strings.Cut(address[len(StoreScheme):], "/")
	if s3utils.CheckValidBucketName(bucket) != nil { // It may have credentials in it, so it is not shown.
		return nil, fault.Usage("the address names no bucket; write s3://bucket/prefix/, and give the server in AWS_ENDPOINT_URL")
	}
	clientFor, err := connect(ctx, ca)
	if err != nil {
		return nil, err
	}
	p := &Place{bucket: bucket, key: key, timeout: max(timeout, time.Minute)}
	// On EKS that is the cluster's region, while a backup is best kept in another. Only the store's refusal tells.
	if p.client, err = clientFor(variable("AWS_REGION", "AWS_DEFAULT_REGION")); err != nil {
		return nil, err
	}
	_, err = p.firstKey(ctx)
	if answer, isAnswer := errors.AsType[minio.ErrorResponse](err); !isAnswer {
		return p, p.explain(err, "list", key)
	} else if answer.Region != "" {
		p.client, err = clientFor(answer.Region)
		return p, err
	}
	return p, nil // Reading one file takes no right to list.
}

func (p *Place) address(key string) string { return StoreScheme + p.bucket + "/" + key }

func (p *Place) keyOf(address string) string {
	_, key, _ := strings.Cut(address[len(StoreScheme):], "/")
	return key
}

// Reach fails unless the bucket exists and can be listed. It also reports whether the place is a key that is taken.
func (p *Place) Reach(ctx context.Context) (taken bool, _ error) {
	first, err := p.firstKey(ctx)
	return first == p.key && !IsPrefix(p.address(p.key)), p.explain(err, "list", p.key)
}

func (p *Place) firstKey(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	for first := range p.client.ListObjectsIter(ctx, p.bucket, minio.ListObjectsOptions{Prefix: p.key, MaxKeys: 1}) {
		return first.Key, first.Err
	}
	return "", ctx.Err()
}

// Read passes a file's content to read. If the transfer breaks, that is the error, whatever read has made of it.
func (p *Place) Read(ctx context.Context, address string, read func(io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	key := p.keyOf(address)
	body, _, _, err := minio.Core{Client: p.client}.GetObject(ctx, p.bucket, key, minio.GetObjectOptions{})
	if err != nil {
		return p.explain(err, "read", key)
	}
	defer func() { _ = body.Close() }()
	watched := &watchedReader{Reader: body}
	err = read(watched)
	if watched.failure != nil {
		return p.explain(watched.failure, "read", key)
	}
	return err
}

type watchedReader struct {
	io.Reader
	failure error
}

func (w *watchedReader) Read(buffer []byte) (int, error) {
	n, err := w.Reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		w.failure = err
	}
	return n, err
}

var (
	errDiffers = errors.New("it was read back, and differs from what was sent")
	errAbsent  = errors.New("there is no such file")
)

// Write stores a file, and reads it back. It is one request, which a store takes whole or not at all.
func (p *Place) Write(ctx context.Context, address string, content []byte) error {
	sending, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	key := p.keyOf(address)
	_, err := p.client.PutObject(sending, p.bucket, key, bytes.NewReader(content), int64(len(content)),
		minio.PutObjectOptions{DisableMultipart: true, SendContentMd5: true, ContentType: "application/octet-stream"})
	if err != nil {
		return p.explain(err, "write", key)
	}
	return p.Read(ctx, address, func(stored io.Reader) error {
		hash := sha256.New()
		if _, err := io.Copy(hash, io.LimitReader(stored, int64(len(content))+1)); err != nil || [sha256.Size]byte(hash.Sum(nil)) != sha256.Sum256(content) {
			return fault.Fail("%s: %w; check the store, and back up again", address, errDiffers)
		}
		return nil
	})
}

func (p *Place) remove(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	key := p.keyOf(address)
	return p.explain(p.client.RemoveObject(ctx, p.bucket, key, minio.RemoveObjectOptions{}), "remove", key)
}

// explain gives a store's error its class and its remedy.
func (p *Place) explain(err error, verb, key string) error {
	if err == nil {
		return nil
	}
	answer, _ := errors.AsType[minio.ErrorResponse](err)
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	what := "cannot " + verb + " " + p.address(key) + " at " + p.client.EndpointURL().Host
	switch status := answer.StatusCode; {
	case answer.Code == minio.NoSuchBucket:
		return fault.Usage("%s: there is no bucket %s; create it, or check its name and AWS_ENDPOINT_URL", what, p.bucket)
	case answer.Code == minio.NoSuchKey:
		return fault.Usage("%s: %w; end a prefix with a slash, and see `pivot backups` for what it has", what, errAbsent)
	case status == http.StatusForbidden || status == http.StatusUnauthorized:
		return fault.Usage("%s: the store denies it (%s); check the credentials, such as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and their rights", what, answer.Code)
	case isUntrusted:
		return fault.Usage("%s: %w; give the store's certificate authority in AWS_CA_BUNDLE", what, err)
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || errors.Is(err, context.Canceled) || fault.Unreachable(err):
		return fault.Temporary("%s: %w; try again when the store answers", what, err)
	}
	return fault.Usage("%s: %w; check AWS_ENDPOINT_URL and AWS_REGION", what, err)
}

// StoreScheme begins an address in object storage.
const StoreScheme = "s3://"

// IsInStore reports whether a backup's place is in object storage.
func IsInStore(place string) bool { return strings.HasPrefix(strings.ToLower(place), StoreScheme) }

// IsPrefix reports whether a place in object storage stands for dated backups, and not for one file.
func IsPrefix(place string) bool {
	return IsInStore(place) && (strings.HasSuffix(place, "/") || !strings.Contains(place[len(StoreScheme):], "/"))
}
