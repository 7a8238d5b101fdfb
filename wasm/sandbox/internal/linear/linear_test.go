package linear

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

const page = 64 << 10

func testImage(t testing.TB, size int) (*Image, []byte) {
	contents := make([]byte, size)
	for i := range contents {
		contents[i] = byte(i%251 + 1)
	}
	im := NewImage(contents, 256*page)
	t.Cleanup(im.Close)
	return im, contents
}

func TestMemoryActsLikeASlice(t *testing.T) {
	for name, create := range map[string]func(*Image) Memory{
		"default": (*Image).New,
		"heap":    func(im *Image) Memory { return newHeap(im) },
	} {
		t.Run(name, func(t *testing.T) { checkAgainstSlice(t, create) })
	}
}

func checkAgainstSlice(t *testing.T, create func(*Image) Memory) {
	seed := rand.Uint64()
	random := rand.New(rand.NewPCG(seed, 0))
	im, contents := testImage(t, 20*page)
	m, spare := create(im), create(im)
	defer func() { m.Free(); spare.Free() }()
	want := bytes.Clone(contents)
	for step := range 400 {
		switch random.IntN(8) {
		case 0:
			want = append(want, make([]byte, min(random.IntN(40)*page, im.limit-len(want)))...)
			m.Grow(len(want))
		case 1:
			want = bytes.Clone(contents)
			m.Reset()
		case 2:
			spare.Reset()
			Copy(spare, m)
			m, spare = spare, m
		case 3:
			if len(spare.Bytes()) <= len(want) {
				spare.Bytes()[random.IntN(len(spare.Bytes()))]++
				Recopy(spare, m)
				m, spare = spare, m
			}
		default:
			from := random.IntN(len(want))
			text := bytes.Repeat([]byte{byte(step)}, 1<<random.IntN(22))
			copy(want[from:], text)
			copy(m.Bytes()[from:], text)
		}
		if !bytes.Equal(m.Bytes(), want) {
			t.Fatalf("seed %d: the memory is wrong after step %d", seed, step)
		}
	}
}
