package interp

// Usage counts what a run sent to model hosts. The embedded match model sends nothing.
type Usage struct {
	DecisionRequests int `json:"decision_requests"`
	ChatRequests     int `json:"chat_requests"`
	ChatInputTokens  int `json:"chat_input_tokens,omitempty"`
	ChatOutputTokens int `json:"chat_output_tokens,omitempty"`
	ChatRequestBytes int `json:"chat_request_bytes,omitempty"`
}

// Add counts another run too.
func (u *Usage) Add(more Usage) {
	u.DecisionRequests += more.DecisionRequests
	u.ChatRequests += more.ChatRequests
	u.ChatInputTokens += more.ChatInputTokens
	u.ChatOutputTokens += more.ChatOutputTokens
	u.ChatRequestBytes += more.ChatRequestBytes
}

func (r *run) usage() Usage {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Usage{
		DecisionRequests: r.requests, ChatRequests: int(r.chat.Requests.Load()), ChatRequestBytes: int(r.chat.RequestBytes.Load()),
		ChatInputTokens: int(r.chat.InputTokens.Load()), ChatOutputTokens: int(r.chat.OutputTokens.Load()),
	}
}
