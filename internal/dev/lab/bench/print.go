package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const tableHead = "| Work | Mover | Time | Longest pause | Requests per object | Round trips in a row | Its own CPU | Peak memory |\n|---|---|---|---|---|---|---|---|"

// report prints a row of the table, and keeps it for the comparison of builds.
func (b *bench) report(work string, m measurement) measurement {
	b.rows = append(b.rows, row{work, m})
	paused := "none"
	if m.paused > 0 {
		paused = fmt.Sprintf("%.1f s", m.paused.Seconds())
	}
	fmt.Printf("| %s | %s | %.1f s | %s | %.1f | %d | %.1f s | %d MiB |\n", work, m.mover.name, m.took.Seconds(), paused,
		m.requestsPerObject(), m.roundTrips, m.cpu.Seconds(), m.peakKiB>>10)
	return m
}

type target struct {
	what        string
	found, most float64
}

func (b *bench) ratio(what string, took, against time.Duration, most float64) {
	if took == 0 {
		b.t.Fatalf("%s was not measured", what)
	}
	b.targets = append(b.targets, target{what, float64(took) / float64(against), most})
}

func (b *bench) printTargets() {
	fmt.Println("\n| Target | Found | At most |\n|---|---|---|")
	for _, t := range b.targets {
		fmt.Printf("| %s | %.2f | %g |\n", t.what, t.found, t.most)
	}
}

type bar struct {
	label   string
	seconds float64
}

func (b *bench) draw(work string, runs ...measurement) {
	for _, run := range runs {
		b.bars = append(b.bars, bar{work + ": " + run.mover.name, run.took.Seconds()})
	}
}

// printChart writes Mermaid, which Markdown viewers draw.
func (b *bench) printChart() {
	var labels, values []string
	for _, one := range b.bars {
		labels, values = append(labels, strconv.Quote(one.label)), append(values, fmt.Sprintf("%.1f", one.seconds))
	}
	if len(labels) > 0 {
		fmt.Printf("\n```mermaid\nxychart-beta horizontal\n  x-axis [%s]\n  y-axis \"seconds\"\n  bar [%s]\n```\n", strings.Join(labels, ", "), strings.Join(values, ", "))
	}
}
