// Command bootstrap is the pivot of an installer: it moves a namespace from a bootstrap cluster to the cluster that this has made.
//
//	go run ./examples/bootstrap bootstrap.yaml new.yaml fleet
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"

	"k8s.io/client-go/tools/clientcmd"

	pivot "github.com/capi-pivot/capi-pivot"
)

func main() {
	if len(os.Args) != 4 {
		fmt.Fprintln(os.Stderr, "usage: bootstrap SOURCE_KUBECONFIG TARGET_KUBECONFIG NAMESPACE")
		os.Exit(2)
	}
	if err := move(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func move(sourcePath, targetPath, namespace string) error {
	source, sourceErr := clientcmd.BuildConfigFromFlags("", sourcePath)
	target, err := clientcmd.BuildConfigFromFlags("", targetPath)
	if err = errors.Join(sourceErr, err); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	options := pivot.Options{Namespace: namespace, Reason: "bootstrap", Progress: func(progress pivot.Progress) {
		if progress.Ended && progress.Err == nil {
			fmt.Println(progress.Step, "is done")
		}
	}}

	plan, err := pivot.Plan(ctx, source, target, options)
	if refusal, ok := errors.AsType[*pivot.Error](err); ok && refusal.Class == pivot.ErrRefused {
		for _, problem := range refusal.Problems {
			fmt.Printf("[%s] %s\n", problem.Rule, problem)
		}
		return errors.New("the move was refused")
	} else if err != nil {
		return err
	}
	fmt.Println("moving", plan.Clusters)

	report, err := pivot.Move(ctx, source, target, options)
	for tries := 1; errors.Is(err, pivot.ErrTemporary) && ctx.Err() == nil && tries < 3; tries++ {
		report, err = pivot.Move(ctx, source, target, options) // It resumes.
	}
	if err != nil && ctx.Err() != nil {
		_, undoErr := pivot.Rollback(context.WithoutCancel(ctx), source, target, options)
		return errors.Join(err, undoErr)
	} else if err != nil {
		return err
	}
	fmt.Printf("moved %d objects, paused for %.1f s\n", report.ObjectCount, report.PausedSeconds)
	return nil
}
