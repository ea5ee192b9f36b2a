package gate

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
)

// fits reports whether the model takes the questions, as they are, in one request.
func (in *inquiry) fits(questions ...Question) bool {
	limits := in.model.Limits
	switch {
	case limits.MaxQuestions > 0 && len(questions) > limits.MaxQuestions:
		return false
	case limits.MaxOptions > 0 && slices.ContainsFunc(questions, func(q Question) bool { return q.Choice && len(q.Options) > in.groupSize() }):
		return false
	}
	return limits.MaxBytes <= 0 || in.size(in.request(questions)) <= limits.MaxBytes
}

// groupSize leaves one place for "undecided".
func (in *inquiry) groupSize() int { return max(1, in.model.Limits.MaxOptions-1) }

// nextBatch gives as many of the first questions as fit one request. Each must fit on its own.
func (in *inquiry) nextBatch(questions []Question) []Question {
	if most := in.model.Limits.MaxQuestions; most > 0 {
		questions = questions[:min(most, len(questions))]
	}
	if in.fits(questions...) {
		return questions
	}
	return questions[:max(1, sort.Search(len(questions), func(n int) bool { return !in.fits(questions[:n+1]...) }))]
}

// split cuts a question into parts that each fit a request. The state is never cut.
func (in *inquiry) split(q Question) ([]Question, error) {
	count := 1
	if q.Choice && in.model.Limits.MaxOptions > 0 {
		count = (len(q.Options) + in.groupSize() - 1) / in.groupSize()
	}
	for {
		parts := evenParts(q, count)
		large := slices.IndexFunc(parts, func(part Question) bool { return !in.fits(part) })
		if large < 0 {
			return parts, nil
		}
		pairs := len(q.Options) / 2
		if !q.Choice || count >= pairs {
			return nil, &Failure{Fault: FaultOfRequest, Err: fmt.Errorf(
				"the state and the question %s need a request of %d bytes, and the model takes %d; give the decision less state, or raise max_bytes if the host allows it",
				q.ID, in.size(in.request(parts[large:large+1])), in.model.Limits.MaxBytes)}
		}
		count = min(pairs, count+1+count/4)
	}
}

// evenParts keeps the parts' sizes even, since an option that stood nearly alone would win too easily.
func evenParts(q Question, count int) []Question {
	if count == 1 {
		return []Question{q}
	}
	parts := make([]Question, count)
	for i := range parts {
		parts[i] = q
		parts[i].ID, parts[i].Options = q.ID+".group"+strconv.Itoa(i+1), q.Options[i*len(q.Options)/count:(i+1)*len(q.Options)/count]
	}
	return parts
}

// textSize measures a request for a provider that has no Size of its own.
func textSize(request Request) int {
	size := len(request.State)
	for _, q := range request.Questions {
		size += len(q.ID) + len(q.Text) + len(q.Match) + len(q.Within)
		for _, option := range q.Options {
			size += len(option)
		}
	}
	return size
}
