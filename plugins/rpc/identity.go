package rpc

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
)

// IsBroker starts a plugin to learn whether it is a broker or a store. It
// opens no backend, and p.URL is not used.
func IsBroker(ctx context.Context, p Plugin) (bool, error) {
	k := kind{"store or broker", storeKind.unavailable}
	proc, err := connectProcess(ctx, k, p.withDefaults())
	if err != nil {
		return false, err
	}
	defer proc.stop()
	// A store refuses this, because it is not open. A broker has no such call.
	_, err = workersMethod.invoke(ctx, proc.conn, &pb.WorkerQuery{})
	if code := status.Code(err); code == codes.Unimplemented || code == codes.FailedPrecondition {
		return code == codes.Unimplemented, nil
	}
	return false, k.fromStatus(ctx, err)
}

// verifyChecksum returns an error unless the file has the SHA-256, or none is wanted.
func verifyChecksum(path, want string) error {
	if want == "" {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	hash := sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); !strings.EqualFold(got, want) {
		return fmt.Errorf("its SHA-256 is %s, and must be %s: it was not run", got, want)
	}
	return nil
}

// go-plugin reports another version only in the text of its error.
var otherVersion = regexp.MustCompile(`(?i)incompatible API version.*Plugin version: (\d+)`)

// versionMismatch returns which side to upgrade, if that is why a handshake failed.
func versionMismatch(handshakeErr error) error {
	match := otherVersion.FindStringSubmatch(handshakeErr.Error())
	if match == nil {
		return nil
	}
	advice := "upgrade reprise"
	if theirs, err := strconv.Atoi(match[1]); err == nil && theirs < ProtocolVersion {
		advice = "upgrade the plugin"
	}
	return fmt.Errorf("it speaks version %s of the plugin protocol, and this host version %d: %s", match[1], ProtocolVersion, advice)
}
