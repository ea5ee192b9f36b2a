package interp

// Usage counts what a run sent to model hosts. The embedded match model sends nothing.
type Usage struct {
	DecisionRequests int `json:"decision_requests"`
	ChatRequests     int `json:"chat_requests"`
	DecisionTokens   int `json:"-"`
	// DecisionDollars is what those tokens cost at the models' prices, where these are known.
	DecisionDollars  float64 `json:"-"`
	ChatInputTokens  int     `json:"chat_input_tokens,omitempty"`
	ChatOutputTokens int     `json:"chat_output_tokens,omitempty"`
	ChatRequestBytes int     `json:"chat_request_bytes,omitempty"`
}

// Add counts another run too.
func (u *Usage) Add(more Usage) {
	u.DecisionRequests += more.DecisionRequests
	u.DecisionTokens += more.DecisionTokens
	u.DecisionDollars += more.DecisionDollars
	u.ChatRequests += more.ChatRequests
	u.ChatInputTokens += more.ChatInputTokens
	u.ChatOutputTokens += more.ChatOutputTokens
	u.ChatRequestBytes += more.ChatRequestBytes
}

func (r *run) usage() Usage {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Usage{
		DecisionRequests: r.asked.DecisionRequests, DecisionTokens: r.asked.DecisionTokens, DecisionDollars: r.asked.DecisionDollars,
		ChatRequests: int(r.chat.Requests.Load()), ChatRequestBytes: int(r.chat.RequestBytes.Load()),
		ChatInputTokens: int(r.chat.InputTokens.Load()), ChatOutputTokens: int(r.chat.OutputTokens.Load()),
	}
}
