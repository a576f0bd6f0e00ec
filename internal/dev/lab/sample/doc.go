package sample

// # Older formats
//
// test/e2e/testdata/released has what released builds of pivot wrote, in a folder for each commit. No test builds an old commit.
//
//   - Format: Move record 1, without marks for what each Cluster needs. Written by: 025c6d5. Sample: pausing, copying, verified. The
//     current pivot must: Finish the move, or roll it back.
//   - Sample: committed, released. The current pivot must: Finish the move; from committed also with the mirror alone.
//   - Sample: restored. The current pivot must: Wake the restored Clusters.
//   - Format: Move record 1, with those marks. Written by: 211e5e5. Sample: verified, committed, released. The current pivot must: Do the
//     same as without the marks.
//   - Format: Wave plan 1. Written by: 025c6d5. Sample: wave. The current pivot must: Finish the wave from its second batch.
//   - Format: Backup 1. Written by: 025c6d5. Sample: backup.tar.gz. The current pivot must: Restore it.
//   - Format: Saved plan 1. Written by: 211e5e5. Sample: plan.json, with planned. The current pivot must: Run the plan, and refuse another
//     selection.
//   - Format: The fence's list 1. Written by: 211e5e5. Sample: fenced. The current pivot must: Unfence its Clusters. This is a part of
//     TestFence, in make test-world; a unit test reads the list too.
//
// A sample has the objects of both sides, with their holds, and pivot's own ConfigMaps. internal/dev/lab/sample recreates them on the
// lab's servers. It rewrites the namespace, the UIDs, the resource versions, the clusters' IDs and addresses, and the checksums that cover
// those. It leaves out Leases, as if they had run out. The backup is read unchanged.
//
// Do not edit a sample. When a release changes a format, record new ones with its binary:
//
//	go run ./internal/dev/lab/sample/record path/to/pivot test/e2e/testdata/released/COMMIT verified committed released
