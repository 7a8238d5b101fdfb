package sandbox

import (
	"encoding/binary"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// WASI preview 1 is served here, and not by wazero, so that it has no state
// that a copy of a guest would lack. Descriptors 0 to 2 are always open, and
// there are no others.
const wasiModule = "wasi_snapshot_preview1"

type errno uint64

const (
	errnoSuccess      errno = 0
	errnoBadFile      errno = 8
	errnoFault        errno = 21
	errnoInvalid      errno = 28
	errnoNotSupported errno = 58
)

const (
	stdin = iota
	stdout
	stderr
)

const (
	lastClock = 3
	// maxVectors bounds the buffers of a write and the subscriptions of a poll.
	maxVectors = 1024
	// maxGatherBytes is the most that a write of several buffers takes.
	maxGatherBytes = 1 << 20
)

var le = binary.LittleEndian

// descriptorFuncs have the descriptor as their first parameter, and nothing to do.
var descriptorFuncs = map[string]string{
	"fd_advise": "iIIi", "fd_allocate": "iII", "fd_close": "i", "fd_datasync": "i",
	"fd_fdstat_set_flags": "ii", "fd_fdstat_set_rights": "iII", "fd_filestat_set_size": "iI",
	"fd_filestat_set_times": "iIIi", "fd_pread": "iiiIi", "fd_pwrite": "iiiIi", "fd_readdir": "iiiIi",
	"fd_renumber": "ii", "fd_seek": "iIii", "fd_sync": "i", "fd_tell": "ii",
	"path_create_directory": "iii", "path_filestat_get": "iiiii", "path_filestat_set_times": "iiiiIIi",
	"path_link": "iiiiiii", "path_open": "iiiiiIIii", "path_readlink": "iiiiii",
	"path_remove_directory": "iii", "path_rename": "iiiiii", "path_unlink_file": "iii",
	"sock_accept": "iii", "sock_recv": "iiiiii", "sock_send": "iiiii", "sock_shutdown": "ii",
}

func wasiImports() map[string]hostFunc {
	funcs := map[string]hostFunc{
		"proc_exit": {signature("i", ""), func(g *guest, args []uint64) { g.stop(exited(args[0])) }},
	}
	add := func(name, params string, serve func(*guest, []uint64) errno) {
		funcs[name] = hostFunc{signature(params, "i"), func(g *guest, stack []uint64) { stack[0] = uint64(serve(g, stack)) }}
	}
	always := func(e errno) func(*guest, []uint64) errno {
		return func(*guest, []uint64) errno { return e }
	}
	for name, params := range descriptorFuncs {
		add(name, params, func(_ *guest, args []uint64) errno {
			if args[0] > stderr {
				return errnoBadFile
			}
			return errnoNotSupported
		})
	}
	add("args_get", "ii", always(errnoSuccess))
	add("args_sizes_get", "ii", (*guest).emptySizes)
	add("environ_get", "ii", always(errnoSuccess))
	add("environ_sizes_get", "ii", (*guest).emptySizes)
	add("clock_res_get", "ii", (*guest).clockResolution)
	add("clock_time_get", "iIi", (*guest).clockTime)
	add("fd_fdstat_get", "ii", (*guest).descriptorStatus)
	add("fd_filestat_get", "ii", (*guest).fileStatus)
	add("fd_prestat_get", "ii", always(errnoBadFile))
	add("fd_prestat_dir_name", "iii", always(errnoBadFile))
	add("fd_read", "iiii", (*guest).readFile)
	add("fd_write", "iiii", (*guest).writeFile)
	add("path_symlink", "iiiii", always(errnoBadFile))
	add("poll_oneoff", "iiii", (*guest).poll)
	add("proc_raise", "i", always(errnoNotSupported))
	add("random_get", "ii", (*guest).randomGet)
	add("sched_yield", "", always(errnoSuccess))
	return funcs
}

// put stores the low n bytes of v.
func (g *guest) put(ptr, n, v uint64) errno {
	b, ok := g.view(ptr, n)
	if !ok {
		return errnoFault
	}
	for i := range b {
		b[i] = byte(v >> (8 * i))
	}
	return errnoSuccess
}

func (g *guest) emptySizes(args []uint64) errno {
	return max(g.put(args[0], 4, 0), g.put(args[1], 4, 0))
}

func (g *guest) clockResolution(args []uint64) errno {
	if args[0] > lastClock {
		return errnoInvalid
	}
	return g.put(args[1], 8, 1)
}

func (g *guest) clockTime(args []uint64) errno {
	if args[0] > lastClock {
		return errnoInvalid
	}
	return g.put(args[2], 8, uint64(g.call.handler.Now()))
}

func (g *guest) randomGet(args []uint64) errno {
	b, ok := g.view(args[0], args[1])
	if !ok {
		return errnoFault
	}
	g.random(b)
	return errnoSuccess
}

const characterDevice = 2

// descriptorStatus describes a terminal, so that C flushes its output by the line.
func (g *guest) descriptorStatus(args []uint64) errno {
	const rightRead, rightWrite = 1 << 1, 1 << 6
	status := [24]byte{0: characterDevice, 8: rightWrite}
	if args[0] == stdin {
		status[8] = rightRead
	}
	return g.putStatus(args[0], args[1], status[:])
}

func (g *guest) fileStatus(args []uint64) errno {
	status := [64]byte{16: characterDevice}
	return g.putStatus(args[0], args[1], status[:])
}

func (g *guest) putStatus(fd, ptr uint64, status []byte) errno {
	if fd > stderr {
		return errnoBadFile
	}
	b, ok := g.view(ptr, uint64(len(status)))
	if !ok {
		return errnoFault
	}
	copy(b, status)
	return errnoSuccess
}

func (g *guest) readFile(args []uint64) errno {
	if args[0] != stdin {
		return errnoBadFile
	}
	return g.put(args[3], 4, 0)
}

func (g *guest) writeFile(args []uint64) errno {
	fd := args[0]
	if fd != stdout && fd != stderr {
		return errnoBadFile
	}
	text, e := g.gather(args[1], args[2])
	if e != errnoSuccess {
		return e
	}
	if len(text) > 0 {
		g.spend(int64(len(text))) // it is split into lines, not only copied
		if fd == stderr {
			g.call.stderr.write(text)
		}
		_, _ = g.ask(abi.FuncLog, nil, text)
	}
	return g.put(args[3], 4, uint64(len(text)))
}

// gather joins the buffers of a write.
func (g *guest) gather(ptr, count uint64) (text []byte, _ errno) {
	if count > maxVectors {
		return nil, errnoInvalid
	}
	vectors, ok := g.view(ptr, 8*count)
	if !ok {
		return nil, errnoFault
	}
	g.spend(int64(count))
	for ; len(vectors) > 0; vectors = vectors[8:] {
		b, ok := g.view(uint64(le.Uint32(vectors)), uint64(le.Uint32(vectors[4:])))
		switch {
		case !ok:
			return nil, errnoFault
		case len(text) == 0:
			text = b // a view has no spare capacity, so appending copies it
		case len(text)+len(b) > maxGatherBytes:
			return text, errnoSuccess
		default:
			text = append(text, b...)
		}
	}
	return text, errnoSuccess
}

// poll reports every subscription as ready at once. A guest waits by returning
// from its export; one that waits here for the clock spins until its fuel ends.
func (g *guest) poll(args []uint64) errno {
	const subscriptionBytes, eventBytes, clock = 48, 32, 0
	count := args[2]
	if count == 0 || count > maxVectors {
		return errnoInvalid
	}
	in, inOK := g.view(args[0], count*subscriptionBytes)
	out, outOK := g.view(args[1], count*eventBytes)
	if !inOK || !outOK {
		return errnoFault
	}
	g.spend(4 * int64(count))
	for ; len(in) > 0; in, out = in[subscriptionBytes:], out[eventBytes:] {
		var event [eventBytes]byte
		copy(event[:8], in) // the guest's own tag
		if event[10] = in[8]; in[8] != clock && le.Uint32(in[16:]) > stderr {
			event[8] = byte(errnoBadFile)
		}
		copy(out, event[:])
	}
	return g.put(args[3], 4, count)
}
