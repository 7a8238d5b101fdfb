package main

// edition is overwritten in the built module. That makes a second version of the code which needs no compiling.
var edition = "this is edition 1"

func init() {
	// edition N runs its block only in that edition.
	verbs["edition"] = func(p *player, s statement) error {
		if edition[len(edition)-1:] != s.words[0] {
			return nil
		}
		return p.run(s.block)
	}
}
