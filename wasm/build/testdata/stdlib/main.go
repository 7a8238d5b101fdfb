// Command stdlib tries the parts of the standard library that depend on the machine elsewhere.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

func init() {
	workflow.Register("try", try)
	workflow.Activity("try", try)
}

func main() {}

func try(context.Context, struct{}) ([]string, error) {
	_, listenErr := net.Listen("tcp", "127.0.0.1:80")
	_, dialErr := net.Dial("udp", "127.0.0.1:8125")
	_, nameErr := net.Dial("tcp", "db.test:5432")
	_, lookupErr := net.LookupMX("mail.test")
	_, readErr := os.ReadFile("/etc/app.conf")
	_, statErr := os.Stat("app.conf")
	return []string{
		noonIn("Europe/Berlin", time.January), noonIn("Europe/Berlin", time.July), noonIn("Europe/Bärlin", time.July),
		fmt.Sprint(listenErr), fmt.Sprint(dialErr), fmt.Sprint(nameErr), fmt.Sprint(lookupErr),
		fmt.Sprint(readErr), fmt.Sprint(os.WriteFile("out", nil, 0o600)),
		fmt.Sprint(errors.Is(readErr, fs.ErrNotExist), os.IsNotExist(statErr)),
	}, nil
}

func noonIn(name string, month time.Month) string {
	zone, err := time.LoadLocation(name)
	if err != nil {
		return err.Error()
	}
	return time.Date(2030, month, 1, 12, 0, 0, 0, time.UTC).In(zone).Format(time.RFC3339 + " MST")
}
