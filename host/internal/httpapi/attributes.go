package httpapi

import (
	"encoding/json"
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/search"
	"github.com/reprise-engine/reprise/sdk/api"
)

func listAttributes(c *call) (*api.AttributeList, error) {
	defined, err := search.Defined(c.Context(), c.Engine.Store, c.Namespace)
	return &api.AttributeList{System: search.SystemAttributes, Custom: defined}, err
}

func defineAttribute(c *call, body *api.AttributeRequest) (*api.Changed, error) {
	name := string(body.Name)
	err := c.Engine.Limits.CheckName("name", name)
	if err == nil {
		err = search.Define(c.Context(), c.Engine.Store, c.Namespace, name, body.Type)
	}
	c.Status = http.StatusCreated
	return &api.Changed{Name: name, Type: body.Type, Outcome: "created"}, err
}

func undefineAttribute(c *call) (*api.Changed, error) {
	err := search.Undefine(c.Context(), c.Engine.Store, c.Namespace, c.Name)
	return &api.Changed{Name: c.Name, Outcome: "deleted"}, err
}

// searchAttributes reads those of a start, which must fit their definitions.
func searchAttributes(c *call, given json.RawMessage) (json.RawMessage, error) {
	const field = "search_attributes"
	attributes, err := c.Labels(field, given)
	if err == nil {
		err = c.Engine.Limits.CheckAttributes(field, attributes)
	}
	if err != nil || attributes == nil {
		return nil, err
	}
	defined, err := search.Defined(c.Context(), c.Engine.Store, c.Namespace)
	if err != nil {
		return nil, err
	}
	return attributes, defined.Check(attributes)
}
