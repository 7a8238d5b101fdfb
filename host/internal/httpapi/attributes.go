package httpapi

import (
	"encoding/json"
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/search"
)

func listAttributes(c *call) (reply, error) {
	defined, err := search.Defined(c.Context(), c.engine.Store, c.Namespace)
	return reply{http.StatusOK, object{"system_attributes": search.SystemAttributes, "custom_attributes": defined}}, err
}

func defineAttribute(c *call) (reply, error) {
	var body struct {
		Name name   `json:"name"`
		Type string `json:"type"`
	}
	err := c.readJSON(&body)
	if err == nil {
		err = c.engine.Limits.CheckName("name", string(body.Name))
	}
	if err == nil {
		err = search.Define(c.Context(), c.engine.Store, c.Namespace, string(body.Name), body.Type)
	}
	return reply{http.StatusCreated, object{"name": body.Name, "type": body.Type, "outcome": "created"}}, err
}

func undefineAttribute(c *call) (reply, error) {
	return reply{http.StatusOK, object{"name": c.name, "outcome": "deleted"}}, search.Undefine(c.Context(), c.engine.Store, c.Namespace, c.name)
}

// searchAttributes reads those of a start, which must fit their definitions.
func (c *call) searchAttributes(given json.RawMessage) (json.RawMessage, error) {
	const field = "search_attributes"
	attributes, err := c.labels(field, given)
	if err == nil {
		err = c.engine.Limits.CheckAttributes(field, attributes)
	}
	if err != nil || attributes == nil {
		return nil, err
	}
	defined, err := search.Defined(c.Context(), c.engine.Store, c.Namespace)
	if err != nil {
		return nil, err
	}
	return attributes, defined.Check(attributes)
}
