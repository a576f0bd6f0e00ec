package lab

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
)

// Case is one test's namespace on both sides, and the way to run pivot on it.
type Case struct {
	T         T
	Lab       *Lab
	Namespace string
	// Source has the namespace, and Target does not until a move creates it.
	Source, Target Space
	// Kubeconfig and ToKubeconfig are what pivot is given. A test may point them at a proxy.
	Kubeconfig, ToKubeconfig string
	// Program takes the place of the lab's pivot, if it is set.
	Program string
	// Env is more of pivot's environment.
	Env []string
}

var (
	caseCount  atomic.Int64
	notInNames = regexp.MustCompile(`[^a-z0-9]+`)
)

// Case makes a namespace that no other test uses.
func (l *Lab) Case(t T) *Case {
	t.Helper()
	name := notInNames.ReplaceAllString(strings.ToLower(strings.TrimPrefix(t.Name(), "Test")), "-")
	namespace := fmt.Sprintf("%.24s-%d", name, caseCount.Add(1))
	return &Case{
		T: t, Lab: l, Namespace: namespace, Kubeconfig: l.Source.Kubeconfig, ToKubeconfig: l.Target.Kubeconfig,
		Source: Space{t, l.Source, namespace}.Create(), Target: Space{t, l.Target, namespace},
	}
}

// Run is one pivot process.
type Run struct {
	*Process
	t              T
	stdout, stderr bytes.Buffer
}

// Result is what a pivot process left. Code is -1 if a signal killed it.
type Result struct {
	Code           int
	Stdout, Stderr string
	t              T
}

// Command returns pivot's command line, with the case's clusters and namespace as its only environment.
func (c *Case) Command(args ...string) *exec.Cmd {
	command := exec.Command(cmp.Or(c.Program, c.Lab.Pivot), args...)
	command.Dir = c.Lab.Dir
	command.Env = slices.Concat([]string{
		"PIVOT_KUBECONFIG=" + c.Kubeconfig, "PIVOT_TO_KUBECONFIG=" + c.ToKubeconfig, "PIVOT_NAMESPACE=" + c.Namespace, "HOME=" + c.Lab.Dir,
	}, c.Env)
	return command
}

// Start starts pivot.
func (c *Case) Start(args ...string) *Run {
	c.T.Helper()
	return c.start(c.Command(args...))
}

// Shell runs a command line as a person would paste it: in a shell, with pivot on the PATH and none of the case's variables.
func (c *Case) Shell(line string) Result {
	c.T.Helper()
	command := exec.Command("/bin/sh", "-c", line)
	command.Dir, command.Env = c.Lab.Dir, []string{"HOME=" + c.Lab.Dir, "PATH=" + c.Lab.Dir + ":" + os.Getenv("PATH")}
	return c.start(command).Result()
}

var printedCommand = regexp.MustCompile("`((?:pivot|kubectl) [^`]+)`")

// Commands returns the commands that the run has printed and that have all the texts, each once.
func (r Result) Commands(texts ...string) []string {
	var commands []string
	for _, match := range printedCommand.FindAllStringSubmatch(r.Stdout+r.Stderr, -1) {
		lacks := func(text string) bool { return !strings.Contains(match[1], text) }
		if !slices.Contains(commands, match[1]) && !slices.ContainsFunc(texts, lacks) {
			commands = append(commands, match[1])
		}
	}
	return commands
}

func (c *Case) start(command *exec.Cmd) *Run {
	c.T.Helper()
	run := &Run{t: c.T}
	command.Stdout, command.Stderr = &run.stdout, &run.stderr
	var err error
	run.Process, err = Spawn(command)
	Must(c.T, err)
	c.T.Cleanup(run.Kill)
	return run
}

// Result waits for the process. No run of any test may crash, race or show a Secret's data.
func (r *Run) Result() Result {
	r.t.Helper()
	<-r.Exited()
	result := Result{Code: r.ProcessState.ExitCode(), Stdout: r.stdout.String(), Stderr: r.stderr.String(), t: r.t}
	if output := result.Stdout + result.Stderr; Leaks(output) || strings.Contains(output, "goroutine ") {
		r.t.Errorf("pivot leaked a Secret or a stack trace:\n%s", output)
	}
	return result
}

// Leaks reports whether text holds a lab Secret's data, plain or encoded.
func Leaks(text string) bool {
	return strings.Contains(text, SecretMarker) || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(SecretMarker)))
}

// Pivot runs pivot to its end.
func (c *Case) Pivot(args ...string) Result {
	c.T.Helper()
	return c.Start(args...).Result()
}

// Steps runs each step as a process of its own. All must succeed.
func (c *Case) Steps(steps ...string) {
	c.T.Helper()
	for _, step := range steps {
		c.Pivot(step).Expect(0)
	}
}

// Expect ends the test unless pivot exited with the code, and printed all the texts.
func (r Result) Expect(code int, texts ...string) Result {
	r.t.Helper()
	output := r.Stdout + r.Stderr
	if r.Code != code {
		r.t.Fatalf("pivot exited %d, want %d:\n%s", r.Code, code, output)
	}
	for _, text := range texts {
		if !strings.Contains(output, text) {
			r.t.Fatalf("pivot did not print %q:\n%s", text, output)
		}
	}
	return r
}

// Same fails the test if there is a difference.
func (c *Case) Same(what, difference string) {
	c.T.Helper()
	if difference != "" {
		c.T.Errorf("%s (-want +got):\n%s", what, difference)
	}
}

// ExpectMoved checks that the target holds exact copies of the originals and nothing else, and the source nothing.
func (c *Case) ExpectMoved(originals Snapshot) {
	c.T.Helper()
	if len(originals) == 0 {
		c.T.Fatalf("the test has no originals to look for")
	}
	copies := c.Target.Snapshot()
	c.Same("the copies differ from the originals", DiffMoved(originals, copies)+DiffStatus(originals, copies))
	c.Same("the source is not empty", strings.Join(c.Source.Snapshot().Names(), " "))
}

// ExpectAsFound checks that both sides are as they were. A nil target stands for an empty one.
func (c *Case) ExpectAsFound(source, target Snapshot) {
	c.T.Helper()
	c.Same("a side is not as it was found", cmp.Or(DiffKept(source, c.Source.Snapshot()), DiffKept(target, c.Target.Snapshot())))
}
