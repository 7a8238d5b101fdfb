package mysql

import (
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/reprise-engine/reprise/plugins/bunstore"
)

// Unless a commit goes through the binary log, InnoDB shows it, and frees its rows, before its redo is on disk.
// So a writer holds a named lock until its COMMIT has returned, and whoever has seen a commit waits for the locks
// that are held. This takes no privilege, and no further write to disk.
type commitLocks struct {
	// commit ends a transaction under one of the locks. If it fails, the lock is held until rollback.
	commit, rollback string
	// await ends once each lock has been free.
	await string
}

const (
	// commitLockCount is how many hosts can commit at the same moment. Every read looks at each lock.
	commitLockCount = 4
	// A wait that timed out would pass for one that succeeded, so only the store's watchdog may end it.
	commitLockSeconds = 365 * 24 * 60 * 60
)

var _ bunstore.EagerServer = dialect{}

func newCommitLocks(database string) *commitLocks {
	// Names are shared by the whole server, and have at most 64 characters. A database's name may ignore case.
	prefix := fmt.Sprintf("reprise.commit.%08x.", crc32.ChecksumIEEE([]byte(strings.ToLower(database))))
	own := fmt.Sprintf("CONCAT('%s', CONNECTION_ID() %% %d)", prefix, commitLockCount)
	waits := make([]string, commitLockCount)
	for i := range waits {
		waits[i] = fmt.Sprintf("IS_FREE_LOCK('%[1]s%[2]d') OR GET_LOCK('%[1]s%[2]d', %[3]d) AND RELEASE_LOCK('%[1]s%[2]d')",
			prefix, i, commitLockSeconds)
	}
	return &commitLocks{
		commit:   fmt.Sprintf("DO GET_LOCK(%[1]s, %[2]d);COMMIT;DO RELEASE_LOCK(%[1]s)", own, commitLockSeconds),
		rollback: fmt.Sprintf("ROLLBACK;DO RELEASE_LOCK(%s)", own),
		await:    "DO " + strings.Join(waits, ", "),
	}
}

func (d dialect) AwaitSync() string { return d.locks.await }

// Synced fixes what the query will see before it waits, so that a reader may hang up after any row.
func (d dialect) Synced(query string) string {
	return "START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT;" + d.locks.await + ";" + query + ";COMMIT"
}
