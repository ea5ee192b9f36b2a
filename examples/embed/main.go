// Command embed runs a flow from Go: go run ./examples/embed examples/switches "cache warmed"
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/engine/engine"
)

func main() {
	engine.ServeRole()
	if len(os.Args) < 3 {
		log.Fatal("usage: embed PROJECT ALERT...")
	}
	if err := route(context.Background(), os.Args[1], os.Args[2:]...); err != nil {
		log.Fatal(err)
	}
}

func route(ctx context.Context, dir string, alerts ...string) error {
	project, err := engine.Open(ctx, dir, engine.Options{})
	if err != nil {
		return err
	}
	defer project.Close()
	for _, alert := range alerts {
		result, err := project.Run(ctx, "staging", engine.Inputs{"alert": alert})
		if err != nil {
			return err
		}
		fmt.Printf("%s: %s %s\n", alert, result.Status, result.Result)
	}
	return nil
}
