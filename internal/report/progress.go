package report

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/report/document"
)

// Progress shows how far the running step is: one line that is rewritten on a terminal, and a plain line
// now and then in a log. It is also the writer for logs, which must not run into that line.
type Progress struct {
	Out      io.Writer
	Terminal bool
	// File, if set, gets lines of done/total for an engine to read.
	File string

	// Notify, if set, is told of each change, one at a time.
	Notify func(Update)

	batch string
	// prefix begins each line, and terse leaves out all but the waits.
	prefix string
	terse  bool

	mutex            sync.Mutex
	step, activity   string
	done, total      int
	shown, published time.Time
}

// Update is how far a step is.
type Update struct {
	// Batch is the move of a wave that the step belongs to, or "".
	Batch, Step string
	// Activity is its present work. That covers Total objects, or is a wait if Total is 0.
	Activity    string
	Done, Total int
	// Ended says that the step is over, and Err why it has failed.
	Ended bool
	Err   error
}

func (p *Progress) notify(ended bool, err error) {
	if p.Notify != nil {
		p.Notify(Update{Batch: p.batch, Step: p.step, Activity: p.activity, Done: p.done, Total: p.total, Ended: ended, Err: err})
	}
}

// Nested returns the progress of one of several moves that run under this one.
func (p *Progress) Nested(name string, verbose bool) *Progress {
	nested := &Progress{Out: p, batch: name, prefix: name + ": ", terse: !verbose}
	if p.Notify != nil {
		nested.Notify = func(update Update) {
			p.mutex.Lock()
			defer p.mutex.Unlock()
			p.Notify(update)
		}
	}
	return nested
}

// Start shows that a step has begun.
func (p *Progress) Start(step string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.step, p.activity, p.done, p.total = step, "started", 0, 0
	p.notify(false, nil)
	p.show()
}

// Doing names the step's present work, and how many objects it covers. A total of 0 is a wait, and is shown at once.
func (p *Progress) Doing(activity string, total int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	changed := activity != p.activity
	p.activity, p.done, p.total = activity, 0, total
	p.notify(false, nil)
	if p.Terminal || (changed && total == 0) {
		p.show()
	}
}

// Tick counts one object as done.
func (p *Progress) Tick() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done++
	p.notify(false, nil)
	interval := 10 * time.Second
	if p.Terminal {
		interval = 100 * time.Millisecond
	}
	if time.Since(p.shown) >= interval {
		p.show()
	}
	if p.done == p.total || time.Since(p.published) >= time.Second {
		p.publish()
	}
}

// End shows that the step is over.
func (p *Progress) End(took time.Duration, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.notify(true, err)
	mark, outcome := "✓", "done in"
	if err != nil {
		mark, outcome = "✗", "stopped after"
	}
	if p.Terminal {
		p.print("%s%s %-13s %s\n", clearLine, mark, p.step, duration(took.Seconds()))
	} else if !p.terse {
		p.print("%s%s: %s %s\n", p.prefix, p.step, outcome, duration(took.Seconds()))
	}
}

// Write passes a log line on.
func (p *Progress) Write(line []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.Terminal {
		p.print(clearLine)
	}
	return p.Out.Write(line)
}

const clearLine = "\r\x1b[K"

func (p *Progress) show() {
	p.shown = time.Now()
	state := document.OneLine(p.activity)
	if p.total > 0 {
		state = fmt.Sprintf("%s %d/%d", state, p.done, p.total)
	}
	if p.Terminal {
		p.print("%s… %-13s %.62s", clearLine, p.step, state)
	} else if !p.terse || strings.HasPrefix(state, "waiting") {
		p.print("%s%s: %s\n", p.prefix, cmp.Or(p.step, "pivot"), state)
	}
}

func (p *Progress) print(format string, args ...any) { _, _ = fmt.Fprintf(p.Out, format, args...) }

// publish ignores failures: progress is not worth stopping a move for.
func (p *Progress) publish() {
	p.published = time.Now()
	if p.File == "" || p.total == 0 {
		return
	}
	if file, err := os.OpenFile(p.File, os.O_APPEND|os.O_CREATE|os.O_WRONLY, engineFileMode); err == nil {
		_, _ = fmt.Fprintf(file, "%d/%d\n", min(p.done, p.total), p.total)
		_ = file.Close()
	}
}
