package linear

import (
	"os"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Bits of an entry of /proc/self/pagemap.
const (
	pagePresent = 1 << 63
	pageSwapped = 1 << 62
	pageOfFile  = 1 << 61
)

const noPagemap = -1

// pagemap returns a descriptor of the kernel's list of this process's pages,
// or noPagemap. Sandboxed kernels may hide the list or fill it with zeros, and
// a wrong answer would leak one run's state into the next, so it is tried first.
var pagemap = sync.OnceValue(func() int {
	fd, err := unix.Open("/proc/self/pagemap", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return noPagemap
	}
	if !seesWrites(fd) {
		_ = unix.Close(fd)
		return noPagemap
	}
	return fd
})

func seesWrites(pagemap int) bool {
	page := os.Getpagesize()
	f, _ := share(make([]byte, 3*page))
	if f == nil {
		return false
	}
	defer f.close()
	region, err := unix.Mmap(int(f.file.Fd()), 0, 3*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Munmap(region) }()
	region[page] = region[0] + 1
	var found []span
	privatePages(pagemap, region, func(from, to int) { found = append(found, span{from, to}) })
	return slices.Equal(found, []span{{page, 2 * page}})
}

// privatePages visits the runs of pages of a private mapping that have been
// copied or allocated. What the kernel will not tell counts as written.
func privatePages(pagemap int, region []byte, visit func(from, to int)) {
	page := os.Getpagesize()
	first := int64(uintptr(unsafe.Pointer(unsafe.SliceData(region))) / uintptr(page))
	var buffer [1024]uint64
	from, at := 0, 0 // the run in hand
	for at < len(region) && pagemap != noPagemap {
		entries := buffer[:min(len(buffer), (len(region)-at)/page)]
		raw := unsafe.Slice((*byte)(unsafe.Pointer(&buffer)), 8*len(entries))
		if n, err := unix.Pread(pagemap, raw, 8*(first+int64(at/page))); err != nil || n != len(raw) {
			break
		}
		for _, e := range entries {
			if e&(pagePresent|pageSwapped) == 0 || e&pageOfFile != 0 {
				if from < at {
					visit(from, at)
				}
				from = at + page
			}
			at += page
		}
	}
	if from < len(region) {
		visit(from, len(region))
	}
}
