package envelope

import (
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/reprise-engine/reprise/plugins/store"
)

// A row's data is one of these bytes, a CRC-32C, and a body. The CRC covers the byte, the body and
// the row's columns. A sealed row has one too, so that damage is told from a missing key.
const (
	// The body of a checked row is the value.
	checked byte = 0xE1
	// The body of a sealed row is its key's ID, a nonce, and the value under XChaCha20-Poly1305.
	sealed byte = 0xE2
)

const (
	headBytes  = 1 + crc32.Size
	keyIDBytes = 4
	nonceBytes = chacha20poly1305.NonceSizeX
	// sealedHeadBytes come before a sealed value.
	sealedHeadBytes = headBytes + keyIDBytes + nonceBytes
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// KeyID tells secret keys apart, and gives nothing away about one. It is never zero.
type KeyID uint32

// IDOf returns the ID of a secret key.
func IDOf(secretKey []byte) KeyID {
	return KeyID(max(1, binary.BigEndian.Uint32(derive(secretKey, "reprise: the ID of a key", keyIDBytes))))
}

func derive(secretKey []byte, purpose string, length int) []byte {
	derived, _ := hkdf.Key(sha256.New, secretKey, nil, purpose, length) // Only a far greater length fails.
	return derived
}

// rowKey seals rows. It is derived from a secret key, which itself seals only secrets.
type rowKey struct {
	id   KeyID
	aead cipher.AEAD
}

func newRowKey(secretKey []byte) *rowKey {
	aead, _ := chacha20poly1305.NewX(derive(secretKey, "reprise: the key of rows", chacha20poly1305.KeySize)) // The length is right.
	return &rowKey{IDOf(secretKey), aead}
}

// wrap returns the data to store for a value. With no key it is only checked.
func wrap(key *rowKey, columns, value []byte) (data []byte) {
	if key == nil {
		data = append(make([]byte, headBytes, headBytes+len(value)), value...)
		data[0] = checked
	} else {
		data = make([]byte, sealedHeadBytes, sealedHeadBytes+len(value)+chacha20poly1305.Overhead)
		data[0] = sealed
		binary.BigEndian.PutUint32(data[headBytes:], uint32(key.id))
		nonce := data[headBytes+keyIDBytes:]
		_, _ = rand.Read(nonce) // It never fails.
		data = key.aead.Seal(data, nonce, value, columns)
	}
	binary.BigEndian.PutUint32(data[1:], checksum(columns, data[0], data))
	return data
}

func checksum(columns []byte, format byte, data []byte) uint32 {
	sum := crc32.Update(crc32.Checksum(columns, castagnoli), castagnoli, []byte{format})
	return crc32.Update(sum, castagnoli, data[headBytes:])
}

// isWhole reports whether data is an envelope that was made for these columns.
func isWhole(columns, data []byte) bool { return len(data) > 0 && isWholeAs(data[0], columns, data) }

func isWholeAs(format byte, columns, data []byte) bool {
	return len(data) >= headBytes && binary.BigEndian.Uint32(data[1:]) == checksum(columns, format, data)
}

// mayBeBare reports whether data, which is not whole, can be a value that was stored with no envelope.
func mayBeBare(p parts) bool {
	lostItsFormat := isWholeAs(checked, p.columns, *p.data) || isWholeAs(sealed, p.columns, *p.data)
	return !lostItsFormat && (!looksWrapped(*p.data) || isAnyBytes(p.kind))
}

func looksWrapped(data []byte) bool {
	return len(data) > 0 && (data[0] == checked || data[0] == sealed)
}

// keyIDIn is zero unless data is sealed.
func keyIDIn(data []byte) KeyID {
	if len(data) < sealedHeadBytes || data[0] != sealed {
		return 0
	}
	return KeyID(binary.BigEndian.Uint32(data[headBytes:]))
}

// unwrap returns the value in an envelope that is whole. genuine is false if its seal is broken.
func unwrap(keyOf func(KeyID) (*rowKey, error), columns, data []byte) (value []byte, genuine bool, err error) {
	if data[0] == checked {
		return data[headBytes:], true, nil
	}
	if data[0] != sealed {
		return nil, false, fmt.Errorf("%w: a row has the format %#x, which only a later reprise reads", store.ErrUnavailable, data[0])
	}
	id := keyIDIn(data)
	if id == 0 {
		return nil, false, nil
	}
	key, err := keyOf(id)
	if err != nil {
		return nil, false, err
	}
	value, err = key.aead.Open(nil, data[headBytes+keyIDBytes:sealedHeadBytes], data[sealedHeadBytes:], columns)
	return value, err == nil, nil
}
