package recording

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/plugins/sdk/qa"
)

const maxMoves = 1000

var (
	aimed    = []string{qa.DoClick, qa.DoType, qa.DoChoose, qa.DoHover, qa.DoUpload}
	unaimed  = []string{qa.DoPress, qa.DoScroll, qa.DoOpen, qa.DoReload, qa.DoBack, qa.DoSwitchTab, qa.DoVerify}
	needText = []string{qa.DoChoose, qa.DoPress, qa.DoScroll, qa.DoOpen, qa.DoSwitchTab}
	kinds    = []string{qa.CheckText, qa.CheckNoText, qa.CheckControl, qa.CheckCount, qa.CheckURL, qa.CheckTitle, qa.CheckMessage}
)

// Check reports the first reason why a recording cannot stand for a scenario with so many outcomes.
func (r Recording) Check(outcomes int) error {
	if len(r.moves()) > maxMoves {
		return fmt.Errorf("it has more than %d steps", maxMoves)
	}
	for _, signIn := range r.SignIns {
		for i, move := range signIn.Steps {
			if move.Target == nil || move.Do != qa.DoType && move.Do != qa.DoClick {
				return fmt.Errorf("sign-in step %d must type into a target or click one", i+1)
			}
		}
	}
	backed := make([]bool, outcomes)
	for i, move := range r.Steps {
		if err := checkMove(move, outcomes); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
		if move.Do == qa.DoVerify {
			backed[move.Outcome-1] = true
		}
	}
	if open := slices.Index(backed, false); open >= 0 {
		return fmt.Errorf("no step verifies outcome %d", open+1)
	}
	return nil
}

func checkMove(move qa.Move, outcomes int) error {
	switch isAimed := slices.Contains(aimed, move.Do); {
	case !isAimed && !slices.Contains(unaimed, move.Do):
		return fmt.Errorf("do is %q, and must be one of %s", move.Do, strings.Join(slices.Concat(aimed, unaimed), ", "))
	case !strings.HasPrefix(move.Page, "/"):
		return errors.New("page must be a path, such as /cart")
	case isAimed && (move.Target == nil || move.Target.Role == ""):
		return fmt.Errorf("%s needs a target with a role", move.Do)
	case !isAimed && move.Target != nil:
		return fmt.Errorf("%s takes no target", move.Do)
	case slices.Contains(needText, move.Do) && move.Text == "":
		return fmt.Errorf("%s needs a text", move.Do)
	case move.Do != qa.DoVerify && len(move.Checks) > 0:
		return fmt.Errorf("%s takes no checks; put them in a verify step", move.Do)
	case move.Do == qa.DoVerify && (move.Outcome < 1 || move.Outcome > outcomes || len(move.Checks) == 0):
		return fmt.Errorf("verify needs checks, and an outcome from 1 to %d", outcomes)
	}
	for _, check := range move.Checks {
		if !slices.Contains(kinds, check.Kind) {
			return fmt.Errorf("a check's kind is %q, and must be one of %s", check.Kind, strings.Join(kinds, ", "))
		}
	}
	return nil
}
