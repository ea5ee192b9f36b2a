package modeltest

import (
	"net/http"
	"strings"
)

const undecidedKey = "undecided"

// Answer is a scripted model's answer to one question.
type Answer struct {
	Key         string // the chosen option's; ignored for a statement
	Probability float64
}

// Containing picks the first option whose label holds the text, or else "undecided", with probability p.
// It gives a statement the probability p.
func (q Question) Containing(text string, p float64) Answer {
	for _, option := range q.Options {
		if option.Key != undecidedKey && strings.Contains(option.Label, text) {
			return Answer{Key: option.Key, Probability: p}
		}
	}
	return Answer{Key: undecidedKey, Probability: p}
}

// EachQuestion scripts a model by its answer to each question.
func EachQuestion(answer func(DecisionRequest, Question) Answer) Script[DecisionRequest] {
	return func(r DecisionRequest) Response {
		answers := object{}
		for _, q := range r.Questions {
			answers[q.ID] = q.wire(answer(r, q))
		}
		return JSON(http.StatusOK, object{"model": r.Model, "answers": answers, "usage": object{"input_tokens": tokens(len(r.Body)), "output_tokens": 0}})
	}
}

// wire shares the rest of the probability among the other options, but never ranks one above the chosen.
func (q Question) wire(answer Answer) object {
	if q.Options == nil {
		return object{"type": "noul", "noul": answer.Probability}
	}
	probabilities := object{}
	for _, option := range q.Options {
		probabilities[option.Key] = min(answer.Probability, (1-answer.Probability)/float64(max(1, len(q.Options)-1)))
	}
	probabilities[answer.Key] = answer.Probability
	return object{"type": "choice", "choice": answer.Key, "probabilities": probabilities}
}

// Pick answers every question as Question.Containing does.
func Pick(text string, p float64) Script[DecisionRequest] {
	return EachQuestion(func(_ DecisionRequest, q Question) Answer { return q.Containing(text, p) })
}

// Overconfident picks the first option and confirms every statement, at 0.99.
func Overconfident() Script[DecisionRequest] { return Pick("", 0.99) }

// Undecided picks "undecided", and gives every statement an even chance.
func Undecided() Script[DecisionRequest] {
	return EachQuestion(func(_ DecisionRequest, q Question) Answer {
		if q.Options == nil {
			return Answer{Probability: 0.5}
		}
		return Answer{Key: undecidedKey, Probability: 0.9}
	})
}

// tokens is the scripted hosts' count: one for every four bytes begun.
func tokens(bytes int) int { return (bytes + 3) / 4 }
