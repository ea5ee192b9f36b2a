package prima

import (
	"context"
	"fmt"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/llm"
)

const (
	maxSteps = 40
	// maxIdleSteps in a row may fail, or lead only to pages that were seen before.
	maxIdleSteps  = 4
	historyLength = 10
)

// pursuit is the state of the loop toward one goal.
type pursuit struct {
	*journey
	seen   map[string]bool // digests
	made   map[string]bool // moves, each with the digest of its page
	placed map[string]bool // questions about values that have been asked
	// doubt is the reason to hand back with if the next step has no chat model. While it is set, the decision model is not asked.
	doubt string
	// retry is a move that was refused before any input, and still fits the page.
	retry *move
}

// pursue returns nil once the current goal is met.
func (j *journey) pursue(ctx context.Context) error {
	if done, err := j.followLiterally(ctx); done || err != nil {
		return err
	}
	p := &pursuit{journey: j, seen: map[string]bool{j.page.Digest: true}, made: map[string]bool{}, placed: map[string]bool{}}
	for steps, idle := 0, 0; steps < maxSteps && idle < maxIdleSteps; steps++ {
		met, err := p.step(ctx)
		if met || err != nil {
			return err
		}
		if idle++; !p.seen[j.page.Digest] {
			p.seen[j.page.Digest], idle = true, 0
		}
	}
	return j.handBack(ctx, "unfinished", Resumption{}, "Stopped short of %q: the last steps made no progress, or there were %d of them.", j.goal(), maxSteps)
}

func (p *pursuit) step(ctx context.Context) (met bool, err error) {
	if filled, err := p.fillGivenValues(ctx); filled || err != nil {
		return false, p.survive(ctx, nil, err)
	}
	next, err := p.nextMove(ctx)
	if err != nil {
		return false, p.survive(ctx, nil, err)
	}
	byChat := p.doubt != "" || next.ByChat
	p.doubt = ""
	switch key := fmt.Sprint(next.Operation, next.Ref, next.Text, p.page.Digest); {
	case next.Operation == done:
		return p.checkGoal(ctx)
	case next.Operation == blocked && byChat:
		return false, sdk.Fail("blocked", "Nothing at %s leads toward %q. %s", p.page.URL, p.goal(), next.Text)
	case next.Operation == blocked:
		p.doubt = "blocked"
		return false, nil
	case p.made[key]: // it may have had an effect that the page does not show
		p.doubt = "unsure"
		p.note(ctx, "did not repeat a move that changed nothing")
		return false, nil
	default:
		err := p.carryOut(ctx, next)
		if p.made[key] = err == nil; p.madeItsOneMove() {
			return p.checkGoal(ctx)
		}
		return false, p.survive(ctx, &next, err)
	}
}

func (p *pursuit) nextMove(ctx context.Context) (move, error) {
	if retry := p.retry; retry != nil {
		p.retry, retry.retried = nil, true
		return *retry, nil
	}
	next, err := sdk.Call[move](ctx, "decision.next_move", map[string]any{
		"goal": p.goal(), "page": p.page, "history": p.recentHistory(), "doubtful": p.doubt != "",
	})
	if sdk.Code(err) != llm.CodeNoModel {
		return next, err
	}
	if p.doubt == "blocked" {
		return next, p.handBack(ctx, "blocked", Resumption{Click: "REF"}, "The decision model sees no way toward %q. Name the control to click, if there is one.", p.goal())
	}
	return next, p.handBack(ctx, "unsure", Resumption{Click: "REF"}, "No model is sure of the next step toward %q. %sName the control to click, or give a field's value.", p.goal(), p.inexact)
}

func (j *journey) recentHistory() []string { return j.History[max(0, len(j.History)-historyLength):] }

// survive turns a move that could not be made into history. If the page still offers the same, its answer is used once more.
func (p *pursuit) survive(ctx context.Context, tried *move, err error) error {
	if !sdk.Failed(err) || sdk.Code(err) == "require" || sdk.Code(err) == codeOtherControl {
		return err
	}
	before := p.page.Digest
	p.Sent = nil // the history tells of it from here on
	if err := p.read(ctx); err != nil {
		return err
	}
	unsent := sdk.Code(err) == "covered" || sdk.Code(err) == "stale"
	switch {
	case tried != nil && unsent && !tried.retried && p.page.Digest == before:
		p.retry = tried
		return nil
	case !unsent:
		p.doubt = "unsure"
	}
	p.note(ctx, "failed: %v", err)
	return nil
}

// checkGoal has the chat model look before success is reported.
func (p *pursuit) checkGoal(ctx context.Context) (bool, error) {
	if p.instructed && len(p.Made) == 0 {
		return false, p.handBack(ctx, "unfinished", Resumption{Click: "REF"}, "Nothing was done for %q: a model takes it as done already.", p.goal())
	}
	page, err := p.wholePage(ctx)
	if err != nil {
		return false, err
	}
	checked, err := sdk.Call[goalCheck](ctx, "prima.check_goal", situation{Goal: p.goal(), Page: page, History: p.recentHistory()})
	if sdk.Code(err) == llm.CodeNoModel {
		return false, p.handBack(ctx, "looks_done", Resumption{Click: "REF"}, "The goal %q looks met, and no chat model can check that. Read the page; go on only if it is not.", p.goal())
	}
	if err == nil && !checked.Met && p.madeItsOneMove() {
		return false, sdk.Fail(codeOtherControl, "The move for %q was made once, and the page does not show it: %s", p.goal(), checked.Answer)
	}
	if err == nil && !checked.Met {
		p.doubt = "unsure"
		p.note(ctx, "not done yet: %s", checked.Answer)
	}
	p.opinion = checked.Answer
	return checked.Met, err
}
