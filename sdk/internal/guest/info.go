package guest

import (
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// lastRest is what followed the number in the last info, and what that meant. It is mainly the settings, which seldom differ.
var lastRest struct {
	text string
	info abi.AttemptInfo
}

// decodeInfo spares most attempts encoding/json, which would be a third of the work of one that makes a request.
func decodeInfo(data []byte) (*abi.AttemptInfo, error) {
	ids, rest, ok := cutIDs(string(data))
	if !ok || rest != lastRest.text {
		var info abi.AttemptInfo
		if err := codec.Unmarshal(data, &info); err != nil || !ok {
			return &info, err
		}
		lastRest.text, lastRest.info = rest, info
	}
	ids.Env, ids.Heartbeat = lastRest.info.Env, lastRest.info.Heartbeat
	return ids, nil
}

// cutIDs reads the fields that differ between attempts, if they are in the usual order and have no escapes.
func cutIDs(text string) (ids *abi.AttemptInfo, rest string, ok bool) {
	text, ok = strings.CutPrefix(text, `{"workflow_id":"`)
	next := func(end string) string {
		n := strings.IndexByte(text, '"')
		if ok = ok && n >= 0 && strings.HasPrefix(text[n:], end) && strings.IndexByte(text[:n], '\\') < 0; !ok {
			return ""
		}
		value := text[:n]
		text = text[n+len(end):]
		return value
	}
	ids = &abi.AttemptInfo{WorkflowID: next(`","run_id":"`), RunID: next(`","key":"`), Key: next(`","attempt":`)}
	digits := max(strings.IndexAny(text, ",}"), 0)
	var err error
	ids.Attempt, err = strconv.ParseInt(text[:digits], 10, 64)
	return ids, text[digits:], ok && err == nil
}
