// Command installer plays a user's step that installs providers: it applies the CRDs in a file to the cluster of KUBECONFIG.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)
	config.QPS = -1
	content, err := os.ReadFile(os.Args[1])
	check(err)
	var crds []*unstructured.Unstructured
	check(json.Unmarshal(content, &crds))
	for _, crd := range crds {
		resource := crd.GroupVersionKind().GroupVersion().WithResource("customresourcedefinitions")
		_, err := dynamic.NewForConfigOrDie(config).Resource(resource).Apply(context.Background(), crd.GetName(), crd, metav1.ApplyOptions{FieldManager: "installer"})
		check(err)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
