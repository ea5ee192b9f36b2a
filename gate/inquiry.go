package gate

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
)

// inquiry gets one model's answers to one decision, in requests that fit the model's limits.
type inquiry struct {
	model    *Model
	size     func(Request) int
	decision string
	state    json.RawMessage
	requests int
	tokens   int
	version  string
}

// answer gives one pick a question. A question that cannot be sent has NoAnswer.
//
// A choice that is too long goes out in groups. Probabilities from different
// groups are not comparable, so the groups' winners meet in a run-off. The
// answer is as sure as its weakest link: each win of the chosen option, and
// each "undecided" that dismissed a whole group of its rivals.
func (in *inquiry) answer(ctx context.Context, questions []Question) ([]Pick, error) {
	if !slices.ContainsFunc(questions, func(q Question) bool { return !q.sendable() }) && in.fits(questions...) {
		return in.ask(ctx, questions)
	}

	var round []Question
	groups := make([][]group, len(questions))
	for i, question := range questions {
		if !question.sendable() {
			continue
		}
		parts, err := in.split(question)
		if err != nil {
			return nil, err
		}
		first := 0
		for _, part := range parts {
			groups[i], round = append(groups[i], group{place: len(round), first: first}), append(round, part)
			first += len(part.Options)
		}
	}
	replies, err := in.send(ctx, round)
	if err != nil {
		return nil, err
	}

	picks := make([]Pick, len(questions))
	var runOffs []Question
	var contested []contest
	for i, question := range questions {
		c := tally(i, groups[i], replies)
		picks[i] = Pick{Index: NoAnswer, Probability: c.ceiling}
		switch {
		case len(c.claims) == 1:
			picks[i] = c.winner(0, 1)
		// With one option a group, a run-off among all of them would never end.
		case len(c.claims) > 1 && len(c.claims) < len(question.Options):
			runOffs, contested = append(runOffs, c.runOff(question)), append(contested, c)
		}
	}
	var settled []Pick
	if len(runOffs) > 0 {
		if settled, err = in.answer(ctx, runOffs); err != nil {
			return nil, err
		}
	}
	for i, pick := range settled {
		if pick.Index != NoAnswer {
			picks[contested[i].question] = contested[i].winner(pick.Index, pick.Probability)
		}
	}
	for i := range picks {
		picks[i].Probabilities = joined(groups[i], replies)
	}
	return picks, nil
}

// group is a run of a question's options that travels as a question of its own.
type group struct {
	place int // in the round
	first int // its first option's index in the whole list
}

// joined gives the groups' probabilities in the order of the options, or nil if a group has none.
func joined(groups []group, replies []Pick) (all []float64) {
	for _, g := range groups {
		if replies[g.place].Probabilities == nil {
			return nil
		}
		all = append(all, replies[g.place].Probabilities...)
	}
	return all
}

// contest is what the groups of one question said.
type contest struct {
	question int
	claims   []Pick  // each group's winner, indexed in the whole list
	ceiling  float64 // the least sure "undecided"
}

func tally(question int, groups []group, replies []Pick) contest {
	c := contest{question: question, ceiling: 1}
	for _, g := range groups {
		if pick := replies[g.place]; pick.Index == NoAnswer {
			c.ceiling = min(c.ceiling, pick.Probability)
		} else {
			c.claims = append(c.claims, Pick{Index: g.first + pick.Index, Probability: pick.Probability})
		}
	}
	return c
}

func (c contest) runOff(q Question) Question {
	finalists := make([]string, len(c.claims))
	for i, claim := range c.claims {
		finalists[i] = q.Options[claim.Index]
	}
	q.Options, q.MinOptions = finalists, 1
	return q
}

func (c contest) winner(claim int, runOff float64) Pick {
	return Pick{Index: c.claims[claim].Index, Probability: min(c.claims[claim].Probability, c.ceiling, runOff)}
}

// send asks questions that each fit, in as few requests as the model takes.
func (in *inquiry) send(ctx context.Context, questions []Question) ([]Pick, error) {
	picks := make([]Pick, 0, len(questions))
	for len(picks) < len(questions) {
		more, err := in.ask(ctx, in.nextBatch(questions[len(picks):]))
		if err != nil {
			return nil, err
		}
		picks = append(picks, more...)
	}
	return picks, nil
}

func (in *inquiry) request(questions []Question) Request {
	return Request{Decision: in.decision, State: in.state, Questions: questions}
}

// ask sends one request. A threshold belongs to one version of a model, so all replies must be from the same.
func (in *inquiry) ask(ctx context.Context, questions []Question) ([]Pick, error) {
	reply, err := in.model.Provider.Ask(ctx, in.request(questions))
	in.requests, in.tokens = in.requests+reply.Requests, in.tokens+reply.Tokens
	if err != nil {
		return nil, err
	}
	if in.version != "" && reply.Version != in.version {
		return nil, &Failure{Fault: FaultOfRequest, Err: fmt.Errorf("the host answered one decision with both %q and %q; name one version of the model", in.version, reply.Version)}
	}
	in.version = reply.Version
	return reply.Picks, reply.check(questions)
}
