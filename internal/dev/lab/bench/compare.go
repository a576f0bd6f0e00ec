package main

import "fmt"

// mostMoreRequests is how many more requests for each object this checkout may send than an earlier build.
const mostMoreRequests = 0.1

// row is a measurement in the table.
type row struct {
	work string
	measurement
}

// comparison is one job, done by this checkout and by an earlier build.
type comparison struct{ now, earlier row }

func comparisons(rows []row) (all []comparison) {
	for _, earlier := range rows {
		for _, now := range rows {
			if earlier.mover.commit != thisCheckout && now.mover.commit == thisCheckout && now.work == earlier.work && now.mover.job == earlier.mover.job {
				all = append(all, comparison{now, earlier})
			}
		}
	}
	return all
}

func (c comparison) sendsTooMany() bool {
	const rounding = 1e-9
	return c.now.requestsPerObject()-c.earlier.requestsPerObject() > mostMoreRequests+rounding
}

// compareBuilds judges only the requests, since times and round trips vary with the machine's load.
func (b *bench) compareBuilds() {
	all := comparisons(b.rows)
	if len(all) == 0 {
		return
	}
	fmt.Println("\n| Work | Mover | Against | Requests per object | Earlier | Round trips in a row | Earlier |\n|---|---|---|---|---|---|---|")
	for _, c := range all {
		fmt.Printf("| %s | %s | %s | %.2f | %.2f | %d | %d |\n", c.now.work, c.now.mover.name, c.earlier.mover.commit,
			c.now.requestsPerObject(), c.earlier.requestsPerObject(), c.now.roundTrips, c.earlier.roundTrips)
	}
	for _, c := range all {
		if c.sendsTooMany() {
			b.t.Errorf("%s: %s sends %.2f requests per object, over %g more than the %.2f at %s",
				c.now.work, c.now.mover.name, c.now.requestsPerObject(), mostMoreRequests, c.earlier.requestsPerObject(), c.earlier.mover.commit)
		}
	}
}
