package archive

// # Files from elsewhere
//
// A folder need not come from pivot or clusterctl. It may have YAML or JSON in .yaml, .yml and .json files, in subfolders, with CRLF, a
// byte-order mark, several documents or a List. Other files, hidden ones and kustomization.yaml are passed over. Where a uid was taken
// out, owners are found by kind and name. --from-file also takes such a folder packed with tar czf, and a file that age has armored.
//
// Velero's archive, the .tar.gz of velero backup download, restores too, packed or unpacked. It has whole namespaces, so pivot selects
// from it as a move does, and leaves out Pods, Events, CRDs and the like. Where it has an object in several versions, pivot takes the
// storage version that the archive's CRD names, or else the preferred one. If the versions' names have no order, as Azure Service
// Operator's do not, and the stored one is unknown or absent, the archive is refused. Without EnableAPIGroupVersions, Velero saves only
// the preferred version, which for such a kind may lack fields. Nothing can bring those back, and a warning names the kind. This is tested
// on archives laid out as Velero's source writes them, and not with Velero itself.
//
// These are refused by name, with exit 4, before any request to a cluster:
//
//   - a backup that is cut short, altered, unfinished, or encrypted for another key;
//   - an object that comes twice, but for Velero's copies of one object, and a file that contains something other than objects;
//   - a link or an entry that leads outside the backup;
//   - an object over 4 MiB, a file over 32 MiB, a backup over 1 GiB, or nesting deeper than 100;
//   - objects that would take over 1 GiB of memory, aliases that add over 16 MiB, or a YAML document of over 1.5 million values.
//
// A backup that would break these limits is not written.
//
// Checksums find damage, not forgery. To restore a folder that you have edited, delete its capi-pivot_*.yaml. clusterctl's folders have no
// checksums, so a file that is missing from one goes unnoticed.
//
// # Format 1
//
// A folder has one file for each object, Kind_namespace_name.yaml, with JSON in it. Where two kinds would share a name, or it is too long,
// a hash is added. The manifest is a comment in capi-pivot_NAME.yaml, which clusterctl passes over. The single file is a gzipped tar of
// manifest.json and objects/.
//
// The manifest has the format, the time, the providers' versions, your own profiles, the namespaces' labels and annotations, what an
// incomplete backup lacks, and for each object its key, its file and the SHA-256 of its canonical JSON. Clusters are stored paused, and
// the manifest has what spec.paused was.
