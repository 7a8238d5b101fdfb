package linear

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestMappedMemoryCostsWhatItWrote(t *testing.T) {
	if pagemap() == noPagemap {
		t.Skip("the kernel does not say which pages are written")
	}
	im, contents := testImage(t, 64*page)
	m := im.New()
	defer m.Free()
	if !bytes.Equal(m.Bytes(), contents) || m.Cost() != 0 {
		t.Errorf("reading cost %d bytes", m.Cost())
	}
	m.Grow(100 * page)
	m.Bytes()[0], m.Bytes()[99*page] = 0, 1
	if want := int64(2 * os.Getpagesize()); m.Cost() != want {
		t.Errorf("two writes cost %d bytes, want %d", m.Cost(), want)
	}
	clear(m.Bytes())
	if cost := m.Reset(); cost != 0 || m.Cost() != 0 {
		t.Errorf("a large memory still costs %d bytes after a reset", m.Cost())
	}
}

func TestFreeUnmaps(t *testing.T) {
	im, _ := testImage(t, page)
	m := im.New()
	region := m.Bytes()
	m.Free()
	if err := unix.Madvise(region, unix.MADV_NORMAL); !errors.Is(err, unix.ENOMEM) {
		t.Errorf("advice on a freed memory gave %v, want ENOMEM", err)
	}
}

func TestMemoryWorksWithoutPagemap(t *testing.T) {
	defer func(f func() int) { pagemap = f }(pagemap)
	pagemap = func() int { return noPagemap }
	checkAgainstSlice(t, (*Image).New)
}

func TestMemoriesGoToTheHeapWhenMappingsRunShort(t *testing.T) {
	defer func(f func() int64) { maxMappedMemories = f }(maxMappedMemories)
	maxMappedMemories = func() int64 { return 1 }
	im, _ := testImage(t, page)
	first, second := im.New(), im.New()
	first.Free()
	third := im.New()
	defer third.Free()
	if _, ok := second.(*heap); !ok {
		t.Errorf("the memory over the limit is a %T", second)
	}
	if _, ok := third.(*mapped); !ok {
		t.Errorf("the memory in a freed place is a %T", third)
	}
}

// BenchmarkReset compares ways to reuse the memory of a Go guest that has
// written 64 pages of 3.5 MiB.
func BenchmarkReset(b *testing.B) {
	im, _ := testImage(b, 56*page)
	run := func(name string, m Memory, reset func(Memory) Memory) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for i := range 64 {
					m.Bytes()[i*12*4096]++
				}
				m = reset(m)
			}
		})
		m.Free()
	}
	reset := func(m Memory) Memory { m.Reset(); return m }
	run("written pages", im.New(), reset)
	run("plain copy", newHeap(im), reset)
	run("discard pages", im.New(), func(m Memory) Memory { _ = unix.Madvise(m.Bytes(), unix.MADV_DONTNEED); return m })
	run("map anew", im.New(), func(m Memory) Memory { m.Free(); return im.New() })
}
