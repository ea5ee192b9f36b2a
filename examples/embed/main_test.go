package main

import (
	"context"
	"fmt"
)

func Example_route() {
	fmt.Println(route(context.Background(), "../switches", "cache warmed", "disk full"))
	// Output:
	// cache warmed: ok "mute"
	// disk full: ok "page"
	// <nil>
}
