package config

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/backup/bucket"
	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// ReadsBackup reports whether the options name a backup to restore.
func (c *Config) ReadsBackup() bool { return c.FromDirectory != "" || c.FromFile != "" }

// WritesBackup reports whether the options make a backup the destination.
func (c *Config) WritesBackup() bool { return c.ToDirectory != "" || c.ToFile != "" }

// BackupFile returns the single file or the address that a backup is written to, or "".
func (c *Config) BackupFile() string { return cmp.Or(c.ToFile, c.Backup) }

// PinBackup replaces a prefix with the backup that it has led to, so that printed commands name that one.
func (c *Config) PinBackup(address string) { c.FromFile, c.given["from-file"] = address, address }

// useStore lets --store stand in for the file that a template has set.
func (c *Config) useStore() {
	if c.Store != "" && c.ToFile != "" {
		c.ToFile = c.Store
	} else if c.Store != "" && c.FromFile != "" {
		c.PinBackup(c.Store)
	}
}

// encryptedEnding may be followed by another, as in x.age.tmp.
var encryptedEnding = regexp.MustCompile(`(?i)\.(age|gpg|pgp|asc|aes|enc|crypt|encrypted)\s*(\.|$)`)

func promisesEncryption(place string) bool {
	return encryptedEnding.MatchString(filepath.Base(filepath.Clean(place)))
}

func (c *Config) checkBackups() error {
	for _, place := range []string{c.ToFile, c.Backup, c.FromFile} {
		if strings.Contains(place, "://") && !bucket.IsInStore(place) {
			return fault.Usage("a backup's place is a file or s3://bucket/prefix/; for another S3-compatible store, set AWS_ENDPOINT_URL")
		}
	}
	switch file := c.BackupFile(); {
	case c.Store != "" && !bucket.IsInStore(c.Store):
		return fault.Usage("--store takes an address such as s3://bucket/prefix/")
	case bucket.IsInStore(c.ToDirectory) || bucket.IsInStore(c.FromDirectory):
		return fault.Usage("a backup in object storage is one file; give its address with --to-file or --from-file")
	case len(c.Recipient) > 0 && file == "":
		return fault.Usage("--recipient encrypts a single file; give --to-file or --backup")
	case c.NoPause && !c.WritesBackup():
		return fault.Usage("--no-pause is for a backup, and a move always pauses; give --to-file or --to-directory, or leave it out")
	case bucket.IsInStore(file) && len(c.Recipient) == 0:
		return fault.Usage("a backup in object storage is always encrypted; give an age public key with --recipient")
	case promisesEncryption(file) && len(c.Recipient) == 0:
		return fault.Usage("by its name, the backup %s must be encrypted; give an age public key with --recipient, or a name such as backup.tar.gz", file)
	case promisesEncryption(c.ToDirectory):
		return fault.Usage("by its name, the backup %s must be encrypted, and a folder never is; give --to-file with --recipient, or another name", c.ToDirectory)
	case c.Given("keep") && c.Keep < 1:
		return fault.Usage("--keep is %d; give at least 1, or leave it out to keep every backup", c.Keep)
	case c.Keep > 0 && !bucket.IsPrefix(file):
		return fault.Usage("--keep removes dated backups in object storage; write to s3://bucket/prefix/, with the last slash")
	case c.Given("max-age") && c.MaxAge <= 0:
		return fault.Usage("--max-age is %s; give a duration such as 26h", c.MaxAge)
	}
	return nil
}
