package engines

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// Run is a Workflow or a PipelineRun.
type Run struct {
	Kind, Name string
	t          lab.T
	rig        *Rig
}

func (r *Rig) create(t lab.T, run *lab.Object, parameters map[string]any, path ...string) Run {
	t.Helper()
	var list []any
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		list = append(list, map[string]any{"name": name, "value": parameters[name]})
	}
	if parameters != nil {
		lab.Must(t, unstructured.SetNestedSlice(run.Object, list, path...))
	}
	created, err := r.Home(t).Client(run.GetKind()).Create(t.Context(), run, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
	lab.Must(t, err)
	return Run{Kind: run.GetKind(), Name: created.GetName(), t: t, rig: r}
}

// Object reads the run.
func (r Run) Object() *lab.Object { return r.rig.Home(r.t).Get(r.Kind, r.Name) }

// Status is the run's own status as JSON: what a user sees without opening a log.
func (r Run) Status() string {
	status, _, _ := unstructured.NestedMap(r.Object().Object, "status")
	for _, bulky := range []string{"storedTemplates", "storedWorkflowTemplateSpec", "pipelineSpec", "taskSpec", "provenance"} {
		delete(status, bulky)
	}
	encoded, _ := json.Marshal(status) // It was decoded from JSON.
	return string(encoded)
}

// Pods returns the pods that have run a step, or any step given "".
func (r Run) Pods(step string) []*corev1.Pod {
	return slices.DeleteFunc(r.rig.pods.Started(r.Name), func(pod *corev1.Pod) bool {
		return step != "" && !slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool {
			return slices.Contains(slices.Concat(c.Command, c.Args), step)
		})
	})
}

// Logs is what the run's steps printed.
func (r Run) Logs() string {
	var text strings.Builder
	for _, pod := range r.Pods("") {
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			if !slices.Contains([]string{"init", "wait", "prepare"}, container.Name) {
				fmt.Fprintf(&text, "--- %s\n%s", pod.Name, r.rig.pods.Log(pod, container.Name))
			}
		}
	}
	return text.String()
}

// AwaitApproval waits until the run asks for its approval.
func (r Run) AwaitApproval() {
	r.t.Helper()
	lab.Settles(r.t, func() error {
		if status, logs := r.Status(), r.Logs(); !strings.Contains(status, `"type":"Suspend"`) && !approveCommand.MatchString(logs) {
			return fmt.Errorf("the run does not wait for an approval:\n%s\n%s", logs, withoutInputs(status))
		}
		return nil
	})
}

// Expect waits for the run's end, and checks its outcome and that its status shows the texts.
func (r Run) Expect(succeeds bool, texts ...string) Run {
	r.t.Helper()
	run := r.Object()
	for deadline := time.Now().Add(8 * time.Minute); lab.Text(run, "status", "finishedAt")+lab.Text(run, "status", "completionTime") == ""; run = r.Object() {
		if time.Now().After(deadline) || r.t.Context().Err() != nil {
			r.t.Fatalf("%s did not end:\n%s\n%s", r.Name, r.Logs(), r.Status())
		}
		time.Sleep(time.Second)
	}
	status := r.Status()
	succeeded := lab.Text(run, "status", "phase") == "Succeeded" || strings.Contains(status, `"status":"True","type":"Succeeded"`)
	missing := slices.DeleteFunc(texts, func(text string) bool { return strings.Contains(status, text) })
	if succeeded != succeeds || len(missing) > 0 || lab.Leaks(status+r.Logs()) {
		r.t.Fatalf("%s: succeeded is %t, want %t; its status lacks %q:\n%s\n%s", r.Name, succeeded, succeeds, missing, r.Logs(), withoutInputs(status))
	}
	return r
}

// LongFailure is a list of Clusters that no source has, which gives a step the longest message.
var LongFailure = strings.Repeat("a-cluster-that-is-not-there-", 8) + "a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p"

// ExpectWholeResults checks that Tekton has both results of the first step that has failed.
func (r Run) ExpectWholeResults() {
	r.t.Helper()
	taskRuns := r.rig.Home(r.t).List("TaskRun", "tekton.dev/pipelineTask=move,tekton.dev/pipelineRun="+r.Name)
	if steps := lab.Text(&taskRuns[0], "status", "steps"); !strings.Contains(steps, "name:message type:string value:") || !strings.Contains(steps, `value:{"format"`) {
		r.t.Errorf("the results are lost: %s", steps)
	}
}

var inputs = regexp.MustCompile(`"inputs":\{"parameters":\[.*?\}\]\},`)

func withoutInputs(status string) string { return inputs.ReplaceAllString(status, "") }

// fire lets a published schedule start each minute, with the texts in edits replaced in pairs, and returns its first run.
func (r *Rig) fire(t lab.T, kind, name, runKind string, edits []string) Run {
	t.Helper()
	r.Installed(t, kind, name) // Before it is edited.
	encoded, err := r.Home(t).Get(kind, name).MarshalJSON()
	lab.Must(t, err)
	edits = append(edits, `"suspend":true`, `"suspend":false`, `"0 2 * * *"`, `"* * * * *"`, `"0 1 * * *"`, `"* * * * *"`, `"0 4 1 1 *"`, `"* * * * *"`)
	schedule := &lab.Object{}
	lab.Must(t, schedule.UnmarshalJSON([]byte(strings.NewReplacer(edits...).Replace(string(encoded)))))
	_, err = r.Home(t).Client(kind).Update(t.Context(), schedule, metav1.UpdateOptions{})
	lab.Must(t, err)
	run := Run{Kind: runKind, t: t, rig: r}
	lab.Settles(t, func() error {
		for _, found := range r.Home(t).List(runKind, "") {
			if rest, isOfIt := strings.CutPrefix(found.GetName(), name+"-"); isOfIt && !strings.Contains(rest, "-") {
				run.Name = found.GetName()
				return nil
			}
		}
		return fmt.Errorf("the %s has started no run", kind)
	})
	r.Home(t).Patch("lab", kind, name, "{spec: {suspend: true}}")
	return run
}

// Installed returns a schedule as it was before any test had fired it with edits of its own.
func (r *Rig) Installed(t lab.T, kind, name string) *lab.Object {
	t.Helper()
	first, _ := r.schedules.LoadOrStore(kind+"/"+name, r.Home(t).Get(kind, name))
	return first.(*lab.Object)
}
