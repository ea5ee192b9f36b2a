// Command shop serves the sample shop on loopback.
//
//	shop [-port N] [-redesign] [-bug NAME]... [COMMAND [ARG...]]
//
// With a command, it runs that with SHOP_URL and SHOP_PASSWORD set, and stops when it ends.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"

	"github.com/engine/engine/examples/shop/app"
)

func main() {
	var bugs []app.Bug
	port := flag.Int("port", 0, "the port; 0 picks a free one")
	redesign := flag.Bool("redesign", false, "serve the second design, which recordings of the first do not fit")
	flag.Func("bug", fmt.Sprint("plant a bug, one of ", app.Bugs), func(name string) error {
		if bugs = append(bugs, app.Bug(name)); !slices.Contains(app.Bugs, app.Bug(name)) {
			return errors.New("no such bug")
		}
		return nil
	})
	flag.Parse()

	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", *port))
	if err != nil {
		log.Fatal(err)
	}
	address := "http://" + listener.Addr().String()
	shop := app.New(bugs...)
	if *redesign {
		shop.Redesign()
	}
	serve := func() { log.Fatal(http.Serve(listener, shop)) }
	if flag.NArg() == 0 {
		fmt.Printf("The shop is at %s. Sign in as %s with %s.\n", address, app.User, app.Password)
		serve()
	}
	go serve()
	cmd := exec.Command(flag.Arg(0), flag.Args()[1:]...)
	cmd.Env = append(os.Environ(), "SHOP_URL="+address, "SHOP_PASSWORD="+app.Password)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		log.Fatal(err)
	}
	os.Exit(cmd.ProcessState.ExitCode())
}
