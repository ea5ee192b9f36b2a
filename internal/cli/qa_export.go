package cli

import (
	"errors"
	"slices"

	"github.com/spf13/pflag"
)

// exportFlag is --export FORMAT DIR. A flag has one value, so the folder comes among the plans.
type exportFlag struct {
	flags  *pflag.FlagSet
	format string
	folder int // its place among the arguments
}

func (e *exportFlag) String() string { return e.format }
func (e *exportFlag) Type() string   { return "string" }

func (e *exportFlag) Set(format string) error {
	if format != "playwright" {
		return errors.New("write --export playwright DIR")
	}
	e.format, e.folder = format, e.flags.NArg() // the arguments so far
	return nil
}

// split takes the folder out of the arguments. It is empty if the flag was not given.
func (e *exportFlag) split(args []string) (plans []string, folder string, err error) {
	if e.format == "" {
		return args, "", nil
	}
	if e.folder >= len(args) || len(args) < 2 || args[e.folder] == "" {
		return nil, "", errors.New("name the plans and the folder for the tests, as in `engine qa PLAN.md --export playwright DIR`")
	}
	return slices.Delete(slices.Clone(args), e.folder, e.folder+1), args[e.folder], nil
}
