package linear

import (
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// keepBytes is the most that a reset rewrites in place. Pages that are kept
// cost the next guest no faults, but they stay with it while it is idle.
const keepBytes = 1 << 20

// mappedMemories counts those that exist, in the whole process.
var mappedMemories atomic.Int64

// maxMappedMemories leaves a quarter of the kernel's limit on mappings to the
// Go runtime, which dies when it gets none. A memory takes two.
var maxMappedMemories = sync.OnceValue(func() int64 {
	text, _ := os.ReadFile("/proc/sys/vm/max_map_count")
	n, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	if err != nil {
		n = 65530
	}
	return n * 3 / 4 / 2
})

type imageFile struct {
	file *os.File
	view []byte
}

// share puts contents in a file in memory, and returns a view of it. It
// returns nil if it cannot.
func share(contents []byte) (*imageFile, []byte) {
	fd, err := unix.MemfdCreate("reprise-image", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, nil
	}
	f := &imageFile{file: os.NewFile(uintptr(fd), "reprise-image")}
	if _, err = f.file.Write(contents); err == nil && len(contents) > 0 {
		f.view, err = unix.Mmap(fd, 0, len(contents), unix.PROT_READ, unix.MAP_SHARED)
	}
	if err != nil {
		f.close()
		return nil, nil
	}
	return f, f.view
}

func (f *imageFile) close() {
	if f.view != nil {
		_ = unix.Munmap(f.view)
	}
	_ = f.file.Close()
}

// mapped is a private mapping of the image, followed by anonymous memory up to
// the limit. One long sparse file would save a mapping, but the holes that a
// guest touched would stay allocated in it.
type mapped struct {
	image  *Image
	region []byte
	size   int
	// reached is the size beyond which no page is allocated.
	reached int
	spans   []span // reused by Reset
}

func (im *Image) mapMemory() Memory {
	if im.file == nil {
		return nil
	}
	if mappedMemories.Add(1) > maxMappedMemories() {
		mappedMemories.Add(-1)
		return nil
	}
	const prot, private = unix.PROT_READ | unix.PROT_WRITE, unix.MAP_PRIVATE | unix.MAP_NORESERVE
	base, err := unix.MmapPtr(-1, 0, nil, uintptr(im.limit), prot, private|unix.MAP_ANON)
	if err != nil {
		mappedMemories.Add(-1)
		return nil
	}
	size := len(im.bytes)
	m := &mapped{image: im, region: unsafe.Slice((*byte)(base), im.limit), size: size, reached: size}
	// One byte written to a huge page would cost 2 MiB. A kernel that refuses has none.
	_ = unix.Madvise(m.region, unix.MADV_NOHUGEPAGE)
	if size > 0 {
		if _, err := unix.MmapPtr(int(im.file.file.Fd()), 0, base, uintptr(size), prot, private|unix.MAP_FIXED); err != nil {
			m.Free()
			return nil
		}
	}
	return m
}

func (m *mapped) Bytes() []byte { return m.region[:m.size:m.size] }

func (m *mapped) Grow(size int) { m.size, m.reached = size, max(m.reached, size) }

func (m *mapped) Reset() int64 {
	total := 0
	m.spans = m.spans[:0]
	m.written(func(from, to int) {
		if total += to - from; total <= keepBytes {
			m.spans = append(m.spans, span{from, to})
		}
	})
	m.size = len(m.image.bytes)
	if total <= keepBytes {
		for _, s := range m.spans {
			m.restore(s.from, s.to)
		}
		return int64(total)
	}
	if unix.Madvise(m.region[:m.reached], unix.MADV_DONTNEED) != nil { // locked memory
		m.restore(0, m.reached)
		return int64(m.reached)
	}
	m.reached = m.size
	return 0
}

func (m *mapped) restore(from, to int) {
	if from < len(m.image.bytes) {
		from += copy(m.region[from:to], m.image.bytes[from:])
	}
	clear(m.region[from:to])
}

func (m *mapped) Cost() (total int64) {
	m.written(func(from, to int) { total += int64(to - from) })
	return total
}

func (m *mapped) Shed() (resident int64) {
	// Each range takes a system call, so a short one is left as it is, and counted.
	const worthShedding = 128 << 10
	clean := 0
	shedUpTo := func(to int) {
		gap := m.region[min(clean, len(m.image.bytes)):min(to, len(m.image.bytes))]
		if len(gap) < worthShedding || unix.Madvise(gap, unix.MADV_DONTNEED) != nil {
			resident += int64(len(gap))
		}
	}
	m.written(func(from, to int) {
		shedUpTo(from)
		clean, resident = to, resident+int64(to-from)
	})
	shedUpTo(m.size)
	return resident
}

func (m *mapped) Free() {
	// This fails only for a range that is not a mapping's.
	_ = unix.MunmapPtr(unsafe.Pointer(unsafe.SliceData(m.region)), uintptr(len(m.region)))
	m.region = nil
	mappedMemories.Add(-1)
}

func (m *mapped) written(visit func(from, to int)) {
	privatePages(pagemap(), m.region[:m.reached], visit)
}
