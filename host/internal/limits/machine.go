package limits

import (
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// machineBytes is the memory of the container, or else of the machine.
var machineBytes = sync.OnceValue(func() int64 {
	const ifUnknown = 2 << 30
	total, err := memlimit.FromSystem()
	if err != nil {
		total = ifUnknown
	}
	if container, err := memlimit.FromCgroup(); err == nil {
		total = min(total, container)
	}
	return int64(total)
})
