// Command stdlib tries the parts of the standard library that depend on the machine elsewhere.
package main

import (
	"context"
	"fmt"
	"net"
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
	return []string{
		noonIn("Europe/Berlin", time.January), noonIn("Europe/Berlin", time.July), noonIn("Europe/Bärlin", time.July),
		fmt.Sprint(listenErr), fmt.Sprint(dialErr),
	}, nil
}

func noonIn(name string, month time.Month) string {
	zone, err := time.LoadLocation(name)
	if err != nil {
		return err.Error()
	}
	return time.Date(2030, month, 1, 12, 0, 0, 0, time.UTC).In(zone).Format(time.RFC3339 + " MST")
}
