package payload

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise-engine/reprise/wasm/history"
)

// HasSeveral reports whether p is a list of more than one item. One that cannot be read is not.
func HasSeveral(p history.Payload) bool {
	list, _ := JSON(p)
	items := jsontext.NewDecoder(bytes.NewBuffer(list), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	open, _ := items.ReadToken()
	return open.Kind() == '[' && items.SkipValue() == nil && items.SkipValue() == nil
}
