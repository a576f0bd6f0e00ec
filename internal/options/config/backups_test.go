package config

import (
	"strings"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

func loadAll(t *testing.T, args string, env map[string]string) (*Config, error) {
	t.Helper()
	flags := allFlags()
	if err := flags.Parse(strings.Fields(args)); err != nil {
		t.Fatal(err)
	}
	return Load(t.Context(), flags, func(name string) string { return env[name] })
}

func TestBackups_Mistakes(t *testing.T) {
	for args, want := range map[string]string{
		"--to-file s3://b/p/": "always encrypted", "--backup S3://b": "always encrypted", "--to-file gs://b/p/": "AWS_ENDPOINT_URL",
		"--to-directory s3://b/p/": "is one file", "--to-file f --keep 3": "--keep removes", "--to-file s3://b/p --recipient r --keep 3": "last slash",
		"--to-file s3://b/p/ --recipient r --keep 0": "at least 1", "--store /mnt": "--store takes", "--max-age 0s": "such as 26h",
	} {
		if _, err := loadAll(t, args, nil); fault.Code(err) != fault.CodeUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", args, err)
		}
	}
}

func TestBackups_ANameThatPromisesEncryption(t *testing.T) {
	for _, args := range []string{
		"--to-file x.tar.gz.age", "--to-file X.TAR.GZ.AGE", "--to-file x.age.tmp", "--to-file .age", "--to-file x.tgz.gpg", "--to-file x.enc",
		"--to-file fleet.encrypted.tgz", "--backup dir/x.age", "--to-directory x.age/", "--to-directory x.age/.", "--to-file s3://b/x.age",
	} {
		if _, err := loadAll(t, args, nil); fault.Code(err) != fault.CodeUsage || !strings.Contains(err.Error(), "--recipient") {
			t.Errorf("%s: got %v", args, err)
		}
	}
	if _, err := loadAll(t, "", map[string]string{"PIVOT_TO_FILE": "x.age\n"}); fault.Code(err) != fault.CodeUsage {
		t.Errorf("a variable: got %v", err)
	}
	for _, args := range []string{
		"--to-file x.age --recipient r", "--from-file x.age", "--to-file x.tar.gz", "--to-file storage.image", "--to-file age.tgz",
		"--to-file max-age.tgz", "--to-file unencrypted.tgz", "--to-file not-encrypted.tgz", "--to-file disk.enc/x.tgz",
	} {
		if _, err := loadAll(t, args, nil); err != nil {
			t.Errorf("%s: got %v", args, err)
		}
	}
}
