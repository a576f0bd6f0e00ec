// Command register rewrites the binary's list of steps. It imports none of them, so it runs before the list compiles.
package main

import (
	"log"
	"os"

	"github.com/capi-pivot/capi-pivot/internal/dev/catalog"
)

func main() {
	if err := register(); err != nil {
		log.Fatal(err)
	}
}

func register() error {
	published, err := catalog.Load(".")
	if err != nil {
		return err
	}
	registry, err := published.Registry()
	if err != nil {
		return err
	}
	return os.WriteFile(catalog.RegistryFile, []byte(registry), 0o644)
}
