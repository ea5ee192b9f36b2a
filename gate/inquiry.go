package gate

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
)

// inquiry gets one model's answers to one decision, in requests that fit the model's limits.
type inquiry struct {
	model    *Model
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
	if !slices.ContainsFunc(questions, func(q Question) bool { return !q.sendable() || in.groupCount(&q) > 1 }) {
		return in.send(ctx, questions)
	}

	var round []Question
	groups := make([][]group, len(questions))
	for i, question := range questions {
		if question.sendable() {
			groups[i], round = in.split(question, round)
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
		for _, g := range groups[i] {
			picks[i].Probabilities = append(picks[i].Probabilities, replies[g.place].Probabilities...)
		}
	}
	return picks, nil
}

// group is a run of a question's options that travels as a question of its own.
type group struct {
	place int // in the round
	first int // its first option's index in the whole list
}

func (in *inquiry) groupCount(q *Question) int {
	if !q.Choice || in.model.Limits.MaxOptions <= 0 {
		return 1
	}
	size := max(1, in.model.Limits.MaxOptions-1) // one place is for "undecided"
	return (len(q.Options) + size - 1) / size
}

// split adds a question to a round, in groups of even size, since an option
// that stood nearly alone would win too easily.
func (in *inquiry) split(q Question, round []Question) ([]group, []Question) {
	groups := make([]group, in.groupCount(&q))
	for i := range groups {
		first, end := i*len(q.Options)/len(groups), (i+1)*len(q.Options)/len(groups)
		part := q
		if len(groups) > 1 {
			part.ID, part.Options = q.ID+".group"+strconv.Itoa(i+1), q.Options[first:end]
		}
		groups[i], round = group{place: len(round), first: first}, append(round, part)
	}
	return groups, round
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

// send asks questions whose options fit, in as few requests as the model takes.
func (in *inquiry) send(ctx context.Context, questions []Question) ([]Pick, error) {
	size := in.model.Limits.MaxQuestions
	if size <= 0 {
		size = len(questions)
	}
	picks := make([]Pick, 0, len(questions))
	for batch := range slices.Chunk(questions, size) {
		reply, err := in.model.Provider.Ask(ctx, Request{Decision: in.decision, State: in.state, Questions: batch})
		in.requests, in.tokens = in.requests+reply.Requests, in.tokens+reply.Tokens
		if err == nil {
			err = reply.check(batch)
		}
		if err != nil {
			return nil, err
		}
		picks, in.version = append(picks, reply.Picks...), reply.Version
	}
	return picks, nil
}
