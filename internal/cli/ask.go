package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/mattn/go-isatty"

	"github.com/engine/engine"
	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/terminal"
)

func atTerminal() bool { return isatty.IsTerminal(os.Stdin.Fd()) && isatty.IsTerminal(os.Stderr.Fd()) }

// consent says how a run gets the user's consent and answers. Without --yes or a terminal, it hands back.
func (c *cli) consent() (options []engine.RunOption) {
	if c.yes {
		options = append(options, engine.Consented())
	}
	if atTerminal() {
		options = append(options, engine.Confirm(confirmAtTerminal), engine.Ask(askAtTerminal))
	}
	return options
}

var (
	keyboard = bufio.NewReader(os.Stdin)
	// prompting keeps the questions of parallel rows apart.
	prompting sync.Mutex
)

func prompt(ctx context.Context, text string) (string, error) {
	prompting.Lock()
	defer prompting.Unlock()
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	fmt.Fprint(os.Stderr, terminal.Plain(text))
	typed := make(chan string, 1)
	go func() {
		defer close(typed)
		if line, err := keyboard.ReadString('\n'); err == nil {
			typed <- strings.TrimSpace(line)
		}
	}()
	select {
	case line, answered := <-typed:
		if !answered {
			return "", errNoAnswer
		}
		return line, nil
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

var errNoAnswer = action.Fail("no_answer", "the input ended before the question was answered")

func confirmAtTerminal(ctx context.Context, question string) (bool, error) {
	answer, err := prompt(ctx, question+" [y/N] ")
	if errors.Is(err, errNoAnswer) {
		return false, nil
	}
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"), err
}

// askAtTerminal takes an option by its text or its number, and asks again for anything else.
func askAtTerminal(ctx context.Context, question string, options []string) (string, error) {
	for i, option := range options {
		question += fmt.Sprintf("\n  %d. %s", i+1, option)
	}
	for {
		answer, err := prompt(ctx, question+"\n> ")
		if err != nil || len(options) == 0 {
			return answer, err
		}
		if i := dsl.FindOption(options, answer); i >= 0 {
			return options[i], nil
		} else if n, _ := strconv.Atoi(answer); n >= 1 && n <= len(options) {
			return options[n-1], nil
		}
	}
}
