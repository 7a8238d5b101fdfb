// Package recordrule holds the rules for records that are the same in every broker.
package recordrule

import (
	"fmt"

	"github.com/reprise-engine/reprise/plugins/broker"
)

// CheckKey says what is wrong with the key given to Recall, if anything.
func CheckKey(key string) error {
	if len(key) > broker.MaxKeyBytes {
		return fmt.Errorf("a record's key has %d bytes, and the limit is %d", len(key), broker.MaxKeyBytes)
	}
	return nil
}

// Check says what is wrong with the arguments of Remember, if anything.
func Check(r broker.Record, expect int64) error {
	switch {
	case len(r.Data) > broker.MaxRecordBytes:
		return fmt.Errorf("a record's data has %d bytes, and the limit is %d", len(r.Data), broker.MaxRecordBytes)
	case r.Version <= 0:
		return fmt.Errorf("a record's version is %d, and must be positive", r.Version)
	case expect < broker.Any:
		return fmt.Errorf("the expected version is %d, and must be Absent, Any or positive", expect)
	}
	return CheckKey(r.Key)
}

// At returns r as a caller sees it at now: absent if it has expired, and with data of its own.
func At(r broker.Record, now int64) broker.Record {
	if r.ExpiresAt <= now {
		return broker.Record{Key: r.Key}
	}
	r.Data = append([]byte(nil), r.Data...)
	return r
}

// Matches reports whether a key's live version is what Remember was told to expect.
func Matches(version, expect int64) bool { return expect == broker.Any || expect == version }
