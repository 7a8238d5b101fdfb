package main

import "context"

func init() {
	// within DURATION { SCRIPT }
	verbs["within"] = func(p *player, s statement) error {
		ctx, cancel := context.WithTimeout(p.ctx, duration(s.words[0]))
		defer cancel()
		_, err := play(ctx, s.block)
		return err
	}
}
