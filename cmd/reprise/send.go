package main

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func sendCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "send ID STREAM", Short: "Put a message in a workflow's inbox, and print its receipt"}
	cmd.Long = cmd.Short + ".\n\nWith --reference, --input may be left out."
	var (
		input    inputFlags
		envelope envelopeFlags
		orStart  orStartFlags
		request  requestID
	)
	input.register(cmd)
	envelope.register(cmd)
	orStart.register(cmd)
	request.register(cmd)

	return new(remote).clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		payload, err := input.read(ctx)
		if err != nil {
			return err
		}
		if payload == nil && envelope.reference == "" {
			return usagef("the message has no content: give --input or --reference")
		}
		labels, err := envelope.options(ctx)
		if err != nil {
			return err
		}
		start, err := orStart.options(ctx)
		if err != nil {
			return err
		}
		return printIfDone(c.Workflow(args[0]).Send(ctx, args[1], payload, slices.Concat(labels, start, request.options())...))
	})
}

// envelopeFlags are all that a message has besides its payload.
type envelopeFlags struct {
	key, metadata, expiresAt          optional
	correlationID, channel, reference string
}

func (f *envelopeFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&f.key, "key", "store the message once, however often it is sent with this `KEY`")
	flags.StringVar(&f.correlationID, "correlation-id", "", "the `ID` of the exchange that the message is part of")
	flags.StringVar(&f.channel, "channel", "", "the `NAME` of the way that it came, such as email")
	flags.StringVar(&f.reference, "reference", "", "a `TEXT` that points to content kept elsewhere")
	flags.Var(&f.metadata, "metadata", "attach a `JSON` object to the message")
	flags.Var(&f.expiresAt, "expires-at", "the `TIME` after which it is not received, such as "+exampleTime)
}

const exampleTime = "2030-01-02T03:04:05Z"

func (f *envelopeFlags) options(ctx context.Context) ([]client.Option, error) {
	opts := []client.Option{client.CorrelationID(f.correlationID), client.Channel(f.channel), client.Reference(f.reference)}
	if f.key.given {
		opts = append(opts, client.Key(f.key.value))
	}
	if f.expiresAt.given {
		expiry, err := time.Parse(time.RFC3339, f.expiresAt.value)
		if err != nil {
			return nil, usagef("--expires-at is %q: give a time such as %s", f.expiresAt.value, exampleTime)
		}
		opts = append(opts, client.ExpiresAt(expiry))
	}
	if f.metadata.given {
		metadata, err := readJSON(ctx, "--metadata", f.metadata.value)
		if err != nil {
			return nil, err
		}
		opts = append(opts, client.Metadata(metadata))
	}
	return opts, nil
}
