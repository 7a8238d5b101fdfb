package machine

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

// handlers is one part of a contract, with the reasons for refusing a call of it.
type handlers struct {
	kind             string
	names            []string
	signatures       []history.Handler
	unknown, invalid problem.Reason
}

// CheckQuery refuses a query that a run on a worker has not declared.
func CheckQuery(c *history.Contract, name string, arguments history.Payload) error {
	c = orEmpty(c)
	return handlers{"query", c.Queries, c.QueryHandlers, problem.UnknownQuery, problem.InvalidQueryInput}.check(name, arguments)
}

// CheckUpdate is CheckQuery for an update.
func CheckUpdate(c *history.Contract, name string, arguments history.Payload) error {
	c = orEmpty(c)
	return handlers{"update", c.Updates, c.UpdateHandlers, problem.UnknownUpdate, problem.InvalidUpdateInput}.check(name, arguments)
}

func checkSignal(c *history.Contract, name string, arguments history.Payload) error {
	if c = orEmpty(c); name == StreamSignal {
		return problem.New(problem.UnknownSignal, "the signal name %q is kept for message streams", name)
	}
	return handlers{"signal", c.Signals, c.SignalHandlers, problem.UnknownSignal, problem.InvalidSignalInput}.check(name, arguments)
}

func orEmpty(c *history.Contract) *history.Contract {
	if c == nil {
		return &history.Contract{}
	}
	return c
}

func (h handlers) check(name string, arguments history.Payload) error {
	if h.names != nil && !slices.Contains(h.names, name) {
		return problem.New(h.unknown, "the workflow has no %s %q: it declares %q", h.kind, name, h.names)
	}
	if err := CheckPortable(h.invalid, arguments); err != nil {
		return err
	}
	i := slices.IndexFunc(h.signatures, func(s history.Handler) bool { return s.Name == name })
	if i < 0 {
		return nil
	}
	var given []json.RawMessage
	text, err := payload.JSON(arguments)
	if err != nil || json.Unmarshal(text, &given) != nil {
		return problem.New(h.invalid, "the arguments of %s %q are not a list", h.kind, name)
	}
	parameters := h.signatures[i].Parameters
	for position, p := range parameters {
		switch {
		case p.Variadic:
			return nil
		case position >= len(given) && p.Required:
			return problem.New(h.invalid, "%s %q lacks its argument %q", h.kind, name, p.Name)
		case position < len(given) && !fitsType(given[position], p.Type):
			return problem.New(h.invalid, "the argument %q of %s %q must be of the type %s", p.Name, h.kind, name, p.Type)
		}
	}
	if len(given) > len(parameters) {
		return problem.New(h.invalid, "%s %q takes %d arguments, and was given %d", h.kind, name, len(parameters), len(given))
	}
	return nil
}

// fitsType judges only the plain types that all the SDKs share, and leaves null to the worker.
func fitsType(value json.RawMessage, declared string) bool {
	isNumber := value[0] == '-' || (value[0] >= '0' && value[0] <= '9')
	fits, judged := map[string]bool{
		"int": isNumber && !strings.ContainsAny(string(value), ".eE"), "float": isNumber,
		"string": value[0] == '"', "bool": value[0] == 't' || value[0] == 'f',
	}[strings.TrimPrefix(declared, "?")]
	return fits || !judged || value[0] == 'n'
}

// CheckPortable refuses a payload that could not be handed to a worker.
func CheckPortable(reason problem.Reason, p history.Payload) error {
	if _, err := payload.Avro(p); err != nil {
		return problem.New(reason, "a worker cannot be given this value: %v", err)
	}
	return nil
}
