package broker

// Record is a value that hosts share for a short time. A broker gives it no
// meaning, and keeps no reference to Data that it was given or has returned.
//
// Times are microseconds since the Unix epoch, below 2^53. They all come from
// the caller, whose clock may be years from the broker's.
type Record struct {
	// Key is arbitrary bytes, at most MaxKeyBytes, and is compared exactly.
	Key string
	// Version is positive and chosen by the caller. Versions are only compared
	// for equality: they need not grow, or change with each write.
	Version int64
	// ExpiresAt ends the record's life: it is absent to a call whose now is
	// ExpiresAt or later.
	ExpiresAt int64
	// Data is arbitrary bytes, at most MaxRecordBytes. Nil and empty are the same.
	Data []byte
}

// What Remember may expect, besides a version.
const (
	// Absent is the version of a key that has no live record.
	Absent int64 = 0
	// Any matches every version, and Absent.
	Any int64 = -1
)

const (
	// MaxKeyBytes is the longest key of a record.
	MaxKeyBytes = 128
	// MaxRecordBytes is the most data in a record.
	MaxRecordBytes = 1024
	// RetiredAtOnce is the most expired records that one Remember retires. As a
	// call adds at most one, the number kept stays bounded under steady use.
	RetiredAtOnce = 32
)
