package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
)

// Memory and processor time are read from Linux's /proc. Elsewhere they are zero.

func fieldsOf(path string) []string {
	text, _ := os.ReadFile(path) // A process may have just ended.
	return strings.Fields(string(text))
}

func numberAt(fields []string, i int) (n int64) {
	if i < len(fields) {
		n, _ = strconv.ParseInt(fields[i], 10, 64)
	}
	return n
}

// family gives the folders of processes and their children.
func family(pids []int) (folders []string) {
	for _, pid := range pids {
		folders = append(folders, fmt.Sprint("/proc/", pid))
		threads, _ := filepath.Glob(fmt.Sprint("/proc/", pid, "/task/*/children")) // The pattern is valid.
		for _, thread := range threads {
			for _, child := range fieldsOf(thread) {
				folders = append(folders, "/proc/"+child)
			}
		}
	}
	return folders
}

// memoryBytes is the proportional set size, which counts a shared page once.
func memoryBytes(pids ...int) (total int64) {
	for _, folder := range family(pids) {
		fields := fieldsOf(folder + "/smaps_rollup")
		for i, field := range fields {
			if field == "Pss:" {
				total += numberAt(fields, i+1) << 10
			}
		}
	}
	return total
}

func measuredMiB(bytes int64) float64 { return ratio(mib(bytes), 1) }

func shownMiB(bytes int64) string {
	if bytes == 0 {
		return "-"
	}
	return fmt.Sprintf("%.0f", mib(bytes))
}

// watchMemory samples it until the peak is asked for.
func watchMemory(pids ...int) (peak func() int64) {
	stop, most := make(chan struct{}), make(chan int64)
	go func() {
		for seen := int64(0); ; {
			select {
			case <-time.After(time.Second):
				seen = max(seen, memoryBytes(pids...))
			case <-stop:
				most <- max(seen, memoryBytes(pids...))
				return
			}
		}
	}()
	return sync.OnceValue(func() int64 {
		close(stop)
		return <-most
	})
}

const clockTick = 10 * time.Millisecond

// These are places in a process's stat file. The last two are of children that have ended.
const userTicks, systemTicks, childUserTicks, childSystemTicks = 13, 14, 15, 16

func ticksOf(folder string, places ...int) (total time.Duration) {
	fields := fieldsOf(folder + "/stat")
	for _, i := range places {
		total += time.Duration(numberAt(fields, i)) * clockTick
	}
	return total
}

func processorTime(pids ...int) (total time.Duration) {
	for _, folder := range family(pids) {
		total += ticksOf(folder, userTicks, systemTicks, childUserTicks, childSystemTicks)
	}
	return total
}

// awaitQuiet lets an engine finish what it has put off, which would otherwise slow the next one's round.
func awaitQuiet(ctx context.Context, atMost time.Duration) {
	const user, system, look = 1, 3, 100 * time.Millisecond
	busy := func() time.Duration {
		fields := fieldsOf("/proc/stat")
		return time.Duration(numberAt(fields, user)+numberAt(fields, system)) * clockTick
	}
	for start := time.Now(); time.Since(start) < atMost; {
		before := busy()
		if pause(ctx, look); busy()-before <= look/5 {
			return
		}
	}
}

// storedBytes is the size of a database, with its indexes and without its log. It is zero for MySQL.
func storedBytes(ctx context.Context, url string) (size int64, _ error) {
	driver, source, query := "pgx", url, "SELECT pg_database_size(current_database())"
	if path, isSQLite := strings.CutPrefix(url, "sqlite:"); isSQLite {
		driver, source = "sqlite", path+"?_pragma=busy_timeout(5000)"
		query = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
	} else if !strings.HasPrefix(url, "postgres") {
		return 0, nil
	}
	db, err := sql.Open(driver, source)
	if err != nil {
		return 0, err
	}
	err = db.QueryRowContext(ctx, query).Scan(&size)
	return size, errors.Join(err, db.Close())
}
