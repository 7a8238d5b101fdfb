package workflowtest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/sdk/internal/endpoint"
)

// background is the context of every call. The test's own ends before its clean-up, which may call too.
var background = context.Background()

// world is an Env's namespace on the server.
type world struct {
	server *server
	api.TestReply
}

type (
	goal = api.TestGoal
	task = api.TestTask
)

const kindActivity = "activity"

func describeTask(t task) string {
	what := t.Kind
	switch t.Kind {
	case kindActivity:
		what = fmt.Sprintf("activity %s #%d", t.Name, t.Attempt)
	case "deliver":
		what = t.Name + " from " + t.From
	case "wake":
		what = "timer"
	case "expire", "timeout":
		what = "time-out"
	}
	return what + " of " + t.WorkflowID
}

func openWorld(c *config, seed uint64) (w *world, err error) {
	hashes := make([]string, len(c.modules))
	for i, path := range c.modules {
		if hashes[i], err = moduleAt(path).hash(); err != nil {
			return nil, err
		}
	}
	w = &world{}
	if w.server, err = sharedServer(); err != nil {
		return nil, err
	}
	return w, w.call("open", api.TestSetup{
		Version: api.TestVersion, Seed: seed, Now: c.start.UnixMicro(), Modules: hashes, SecretValues: c.secrets,
		Settings: api.Settings{AllowHTTP: c.allowHTTP, Env: c.settings, Secrets: slices.Sorted(maps.Keys(c.secrets))},
	}, w)
}

// client does not retry, since a server that is gone will not come back.
func (w *world) client() (*client.Client, error) {
	return client.New(client.Config{Server: w.server.address, Token: w.server.token, Namespace: w.Namespace, RetryFor: -1})
}

// call posts to a route under /api/test. reply may be nil.
func (w *world) call(route string, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	r, err := http.NewRequest(http.MethodPost, "http://"+w.server.address+"/api/test/"+route, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if r.Header, err = endpoint.Header(w.server.token, w.Namespace); err != nil {
		return err
	}
	response, err := endpoint.HTTPClient.Do(r)
	if err != nil {
		return fmt.Errorf("lost the test server: %w\n%s", err, w.server.lastWords())
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		refusal := &client.Error{Message: response.Status}
		return errors.Join(refusal, json.NewDecoder(response.Body).Decode(refusal))
	}
	return json.NewDecoder(response.Body).Decode(&reply)
}
