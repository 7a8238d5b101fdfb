package linear

import (
	"bytes"
	"crypto/subtle"
)

// BlockBytes is the unit in which a memory is compared with its image.
const BlockBytes = 4 << 10

// Block is a block of a memory, XORed with that of its image.
type Block = [BlockBytes]byte

// Bytes returns the image's contents, which must not be changed.
func (im *Image) Bytes() []byte { return im.bytes }

var zeros Block

func (im *Image) block(offset int) []byte {
	if offset >= len(im.bytes) {
		return zeros[:]
	}
	return im.bytes[offset : offset+BlockBytes]
}

// Changes visits the blocks in which a memory of the image differs from it. visit must not keep delta.
func (im *Image) Changes(m Memory, visit func(offset int, delta *Block)) {
	var delta Block
	contents := m.Bytes()
	m.written(func(from, to int) {
		for offset := from - from%BlockBytes; offset < min(to, len(contents)); offset += BlockBytes {
			if block := contents[offset : offset+BlockBytes]; !bytes.Equal(block, im.block(offset)) {
				subtle.XORBytes(delta[:], block, im.block(offset))
				visit(offset, &delta)
			}
		}
	})
}

// Change gives a memory of the image a block that Changes has visited.
func (im *Image) Change(m Memory, offset int, delta *Block) {
	subtle.XORBytes(m.Bytes()[offset:offset+BlockBytes], delta[:], im.block(offset))
}
