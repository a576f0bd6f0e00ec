package bucket

import (
	"strings"
)

// StoreScheme begins an address in object storage.
const StoreScheme = "s3://"

// IsInStore reports whether a backup's place is in object storage.
func IsInStore(place string) bool { return strings.HasPrefix(strings.ToLower(place), StoreScheme) }

// IsPrefix reports whether a place in object storage stands for dated backups, and not for one file.
func IsPrefix(place string) bool {
	return IsInStore(place) && (strings.HasSuffix(place, "/") || !strings.Contains(place[len(StoreScheme):], "/"))
}
