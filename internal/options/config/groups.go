package config

import "strings"

// Group is a heading in a command's help. Each option's `group` tag is the first word of one.
type Group string

// The groups.
const (
	Sides          Group = "Source and target"
	Selecting      Group = "Selection"
	Copying        Group = "Copies"
	Running        Group = "Safety"
	Waves          Group = "Waves"
	WritingBackups Group = "Writing a backup"
	ReadingBackups Group = "Reading a backup"
	Waiting        Group = "Timing"
	Reporting      Group = "Output"
	InPods         Group = "Pods and templates"
)

// Groups are all groups, in the order in which a help shows them.
var Groups = []Group{Sides, Selecting, Copying, Running, Waves, WritingBackups, ReadingBackups, Waiting, Reporting, InPods}

func groupOf(tag string) Group {
	for _, group := range Groups {
		if strings.EqualFold(strings.Fields(string(group))[0], tag) {
			return group
		}
	}
	return ""
}
