package modeltest

import (
	"math"
	"net/http"
)

// TopLogprobs lists tokens, given with their probabilities, as a host does for one place in a reply.
func TopLogprobs(probabilities map[string]float64) []map[string]any {
	var top []object
	for token, p := range probabilities {
		top = append(top, object{"token": token, "logprob": math.Log(p)})
	}
	return []object{{"top_logprobs": top}}
}

// FirstToken replies with the probabilities of the tokens that could open a reply.
func FirstToken(probabilities map[string]float64) Script[ChatRequest] {
	return func(r ChatRequest) Response {
		return JSON(http.StatusOK, object{
			"model": r.Model, "usage": object{"prompt_tokens": tokens(len(r.Body))},
			"choices": []object{{"logprobs": object{"content": TopLogprobs(probabilities)}}},
		})
	}
}
