package main

// # Method
//
//   - The floor pauses nothing. It sends 64 requests at a time: list, create, write status, patch managedFields, delete, and strip
//     finalizers. clusterctl is v1.14.2. pivot runs with its defaults, and every check.
//   - Except under the real controllers, each Cluster has 50 objects, and only the garbage collector acts on them. Each scenario has new
//     servers, warmed by two small moves. "50 ms away" delays every request in a proxy before each side.
//   - Every result is checked: the floor's and pivot's copies must be exact and their originals gone, and clusterctl must have moved every
//     name.
//   - A pause runs from spec.paused on the source to its end on the target, as a watch sees them. Memory is the peak resident size.
//   - make bench puts a proxy before each side, which counts the mover's requests. The front door's pods do not go through it, and have no
//     counts.
//   - make bench also prints the round trips in a row: the longest chain of requests, to either side, of which each began after the one
//     before had ended. Watches, Lease renewals and Events are no part of a chain. Requests that wait for a free slot or for the CPU
//     lengthen it too, so it varies between runs.
//   - With against=COMMIT, a last table has both builds' counts side by side. The run fails if, in any job, this checkout's requests per
//     object exceed the earlier build's by more than 0.1.
//   - A metadata listing reads every kind in the namespace at once, in pages of 500.
//   - The engines keep their stock timing settings, and no image is pulled. Object storage is SeaweedFS on loopback.
//   - Under the real controllers each Cluster has a class and two Machines. The time runs from the first pause until the target has all at
//     rest.
//   - On AWS the time runs from the mover's start until the target's provider has looked up every part of the Cluster and makes no more
//     calls, as a poll each half second sees it. clusterctl finds the identity's Secret on the target already.
//   - Small fleets, the AWS Cluster and the one Cluster of 200 show the median of five runs, and the audit that of three. All else runs once.
//
// On shared cores the same work can take twice as long a few minutes later, so compare rows of one scenario with each other. The small
// fleets take turns, which evens that out in part: at 50 ms their ratio to the floor varies from 2.0 to 2.7. The rows for 10,000 objects
// run one after the other, and vary most: one move takes 1.5 to 2.8 times the floor, and a wave 1.0 to 1.4 times one move. A wave's
// longest pause varies from 1.5 to 2.2 times that of five Clusters alone.
//
// # Where the time goes
//
// The API servers take several times as much CPU as pivot, most of it for writes: to the floor's four for each object, pivot adds a
// deletion mark, a dry run for some, and several readings of both sides. At 50 ms, the requests that must follow one another, such as
// the record's saves, add to that.
//
// A batch reads its copies by name once the target has many others, which is why a wave sends more requests than one move. The longest
// pause is the worst of 40 batches. Batches that send the same requests differ by up to two seconds, mostly in how long the source takes
// to answer the deletions.
//
// After the deletions, release proves that its watches have missed nothing. For a kind that has not changed, that can take a second of the
// pause. On etcd 3.4, which the figures are from, it seldom does. On etcd 3.6 it did in every move that was timed, so expect it of each
// move and each batch.
