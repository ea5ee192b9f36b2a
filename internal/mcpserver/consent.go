package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/engine/engine"
)

// firstRoundTripVersion is the protocol version from which a server may not ask during a call.
// It returns its question, and the client calls again with the answer.
const firstRoundTripVersion = "2026-07-28"

const questionKey = "consent"

// consent gets the user's answer through the client, if the client can ask.
type consent struct {
	request            *mcp.CallToolRequest
	elicits, roundTrip bool
}

func consentOf(request *mcp.CallToolRequest) consent {
	c := consent{request: request}
	if client := request.Session.InitializeParams(); client != nil && client.Capabilities != nil {
		c.elicits, c.roundTrip = client.Capabilities.Elicitation != nil, client.ProtocolVersion >= firstRoundTripVersion
	}
	return c
}

func question(prompt string) *mcp.ElicitParams {
	return &mcp.ElicitParams{Message: prompt, RequestedSchema: &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}}
}

func (c consent) canAsk() bool { return c.elicits && !c.roundTrip }

func (c consent) ask(ctx context.Context, prompt string) (bool, error) {
	answer, err := c.request.Session.Elicit(ctx, question(prompt))
	return err == nil && answer.Action == "accept", err
}

// askLater turns a hand-back for consent into a question, with the inputs that go on from it as its state.
func (c consent) askLater(result *engine.Result, inputs engine.Inputs) *mcp.CallToolResult {
	next := result.Resume(inputs)
	if !c.elicits || result.Reason != engine.ReasonNeedsConfirmation || next == nil {
		return nil
	}
	state, _ := json.Marshal(next) // they were JSON
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{questionKey: question(result.Message)}, RequestState: string(state)}
}

// takeAnswer changes the inputs to go on after an accepted question. It returns why the call cannot go on, or "".
func (c consent) takeAnswer(inputs engine.Inputs) string {
	answer, answered := c.request.Params.InputResponses[questionKey].(*mcp.ElicitResult)
	switch {
	case !answered:
		if c.elicits { // the user can be asked, so the model does not speak for them
			delete(inputs, "confirm")
		}
	case answer.Action != "accept":
		return "failed: The user declined."
	default:
		if clear(inputs); json.Unmarshal([]byte(c.request.Params.RequestState), &inputs) != nil {
			return "The request's state is not the one that the server gave."
		}
	}
	return ""
}
