package history

import "encoding/json"

// WithChecksum gives a bundle the checksum of its content, so that a fuzzer's changes get past it.
func WithChecksum(file []byte) []byte {
	var b bundle
	if json.Unmarshal(file, &b) != nil || b == nil {
		return file
	}
	members := map[string][]byte{}
	for name, text := range b {
		if name != eventsMember && name != integrityMember {
			members[name], _ = canonical(text)
		}
	}
	sum := newChecksum(members)
	for _, event := range member[[]json.RawMessage](b, eventsMember) {
		text, _ := canonical(event)
		sum.addEvent(text)
	}
	b[integrityMember] = []byte(`{"checksum":"` + sum.finish() + `"}`)
	file, _ = json.Marshal(b)
	return file
}
