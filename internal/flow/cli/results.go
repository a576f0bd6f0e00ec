package cli

import (
	"fmt"
	"os"
	"sync"

	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/report"
)

// resultFiles are those from which an engine takes the step's message and summary.
type resultFiles struct {
	mutex   sync.Mutex
	command string
	options *config.Config
	// provisional is what a signal has left to write, unless the command ends in time.
	provisional error
	isFinal     bool
}

func (f *resultFiles) belongTo(command string, options *config.Config) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.command, f.options = command, options
	f.writeProvisional()
}

// noteStop writes at once, since the process may be gone before it has wound up.
func (f *resultFiles) noteStop(cause error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.provisional = cause
	f.writeProvisional()
}

func (f *resultFiles) writeProvisional() {
	if f.provisional != nil && f.options != nil && !f.isFinal {
		result := report.New(f.command)
		result.Close(f.provisional)
		f.save(result)
	}
}

func (f *resultFiles) write(result *report.Report) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.isFinal = true
	f.save(result)
}

func (f *resultFiles) save(result *report.Report) {
	if err := result.WriteResults(f.options.MessageFile, f.options.SummaryFile, f.options.ResultLimit); err != nil {
		fmt.Fprintln(os.Stderr, "pivot: the step's results were not saved:", err)
	}
}
