package bucket

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// Series is the backups of one selection on one management cluster.
type Series struct {
	// Name is the selection's, as a move would have it. ID is twelve hexadecimal digits that tell it from namesakes.
	Name, ID string
}

// Dated is one backup under a prefix.
type Dated struct {
	Series
	Address    string
	Time       time.Time
	Incomplete bool
	Size       int64
}

const timeLayout = "20060102T150405.000Z"

var datedName = regexp.MustCompile(`^([a-z0-9.-]+)_(\d{8}T\d{6}\.\d{3}Z)_([0-9a-f]{12})_[a-z2-7]{6}(_incomplete)?\.tar\.gz\.age$`)

// newName has a random part, so that two backups of one moment do not meet.
func newName(d Dated) string {
	mark := ""
	if d.Incomplete {
		mark = "_incomplete"
	}
	return fmt.Sprintf("%s_%s_%s_%.6s%s.tar.gz.age", d.Name, d.Time.UTC().Format(timeLayout), d.ID, strings.ToLower(rand.Text()), mark)
}

func parseName(name string) (Dated, bool) {
	match := datedName.FindStringSubmatch(name)
	if match == nil {
		return Dated{}, false
	}
	moment, err := time.Parse(timeLayout, match[2])
	return Dated{Series: Series{Name: match[1], ID: match[3]}, Time: moment, Incomplete: match[4] != ""}, err == nil
}

func newestFirst(a, b Dated) int {
	return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Address, a.Address))
}

// List returns the backups right under a prefix, the newest first.
func (p *Place) List(ctx context.Context) ([]Dated, error) {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	var all []Dated
	for file := range p.client.ListObjectsIter(ctx, p.bucket, minio.ListObjectsOptions{Prefix: p.key}) {
		if file.Err != nil {
			return nil, p.explain(file.Err, "list", p.key)
		}
		if one, isOurs := parseName(strings.TrimPrefix(file.Key, p.key)); isOurs && file.Size > 0 {
			one.Address, one.Size = p.address(file.Key), file.Size
			all = append(all, one)
		}
	}
	slices.SortFunc(all, newestFirst)
	return all, p.explain(ctx.Err(), "list", p.key) // A listing that runs out of time just ends.
}

// Add writes a new backup under a prefix, and reads it back.
func (p *Place) Add(ctx context.Context, fresh Dated, content []byte) (Dated, error) {
	fresh.Time = fresh.Time.Truncate(time.Millisecond)
	fresh.Address = p.address(p.key + newName(fresh))
	err := p.Write(ctx, fresh.Address, content)
	if errors.Is(err, errDiffers) { // Or it would be the newest.
		return fresh, errors.Join(err, p.remove(ctx, fresh.Address))
	}
	if errors.Is(err, errAbsent) {
		return fresh, fault.Temporary("%s was gone when it was read back; if another backup with --keep ran meanwhile, that one stands, and otherwise check the store", fresh.Address)
	}
	return fresh, err
}

// Prune removes what --keep does not keep, the oldest first. fresh has just been read back.
func (p *Place) Prune(ctx context.Context, fresh Dated, keep int) (removed int, _ error) {
	all, err := p.List(ctx)
	if err != nil {
		return 0, err
	}
	for _, old := range slices.Backward(expired(all, fresh, keep)) {
		if err := p.remove(ctx, old.Address); err != nil {
			return removed, err
		}
		removed++
	}
	return removed, nil
}

// expired returns the backups of fresh's series that may go. One that is newer than fresh may not have been read back yet,
// and so neither counts nor goes. Only whole backups displace a whole one, and any displace an incomplete one.
func expired(all []Dated, fresh Dated, keep int) (gone []Dated) {
	newer, newerWhole := 1, 1
	for _, one := range all {
		if one.Series != fresh.Series || newestFirst(one, fresh) <= 0 {
			continue
		}
		if (one.Incomplete && newer >= keep) || (!one.Incomplete && !fresh.Incomplete && newerWhole >= keep) {
			gone = append(gone, one)
		}
		if newer++; !one.Incomplete {
			newerWhole++
		}
	}
	return gone
}

// Newest picks the backup that a prefix stands for, among those of the named selections if there are any.
// It passes over incomplete ones while their series has a whole one. The warnings say what else there is.
func Newest(all []Dated, names []string) (picked Dated, warnings []string) {
	fitting := slices.DeleteFunc(slices.Clone(all), func(one Dated) bool { return !slices.Contains(names, one.Name) })
	if len(fitting) == 0 {
		fitting = all
	}
	picked = fitting[0]
	if at := slices.IndexFunc(fitting, func(one Dated) bool { return one.Series == picked.Series && !one.Incomplete }); at > 0 {
		warnings = append(warnings, picked.Address+" is newer, and was passed over because it is incomplete")
		picked = fitting[at]
	}
	if slices.ContainsFunc(fitting, func(one Dated) bool { return one.Series != picked.Series }) {
		warnings = append(warnings, "the prefix also has backups of other selections or management clusters, which "+picked.Address+" may not cover; `pivot backups` lists them")
	}
	return picked, warnings
}
