// Package fleet carries jobs over Temporal, which queues them, watches their heartbeats and retries them.
//
// Each job is a workflow of its own with one activity, so no history grows with a suite's size.
package fleet

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
	"golang.org/x/time/rate"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/job"
)

// queue is a job.Queue.
type queue struct {
	client.Client
	job.Settings
	// peeks bounds the requests for progress, however many jobs are open.
	peeks *rate.Limiter
	// gone ends when the workers that were joined are.
	gone context.Context
}

// Dial connects to Temporal. TLS and an API key come from its standard variables and profiles.
func Dial(ctx context.Context, settings job.Settings) (job.Queue, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("the TEMPORAL_ variables or profile cannot be used: %w", err)
	}
	options.HostPort, options.Namespace = cmp.Or(settings.Address, options.HostPort, client.DefaultHostPort), cmp.Or(settings.Namespace, options.Namespace)
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler)) // every failure that matters comes back as an error
	settings.Address = options.HostPort
	connection, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, action.Break("fleet", "Temporal at %s does not answer (%v); start it, or name it with --temporal or TEMPORAL_ADDRESS", options.HostPort, err)
	}
	return &queue{Client: connection, Settings: settings, peeks: rate.NewLimiter(50, 1), gone: context.Background()}, nil
}

// name keeps workers with other flow files from ever getting a job.
func (q *queue) name(flows string) string { return q.Name + "@" + flows }
