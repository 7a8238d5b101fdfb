package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"

	"github.com/reprise-engine/reprise/wasm/replay"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Log     string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a suite that has a case for each run.
func (s *Replay) WriteJUnit(out io.Writer) error {
	suite := junitSuite{Name: "reprise replay", Tests: len(s.Runs), Failures: s.Failed, Errors: s.Errors, Skipped: s.Skipped}
	for i := range s.Runs {
		suite.Cases = append(suite.Cases, junitCaseOf(&s.Runs[i]))
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, text)
	}
	return err
}

func junitCaseOf(r *replay.Report) junitCase {
	var log, details lines
	log.addLog(r.Log)
	c := junitCase{Name: r.File, Class: cmp.Or(r.WorkflowType, "export"), File: r.File, Log: log.String()}
	if r.RunID != "" {
		c.Name = fmt.Sprintf("%s (run %s)", r.WorkflowID, r.RunID)
	}
	switch r.Verdict {
	case replay.Failed:
		details.addFinding(r.Finding)
		c.Failure = &junitProblem{Message: fmt.Sprintf("step %d: %s", r.Finding.Step, r.Finding.Cause), Type: r.Finding.Kind, Text: details.String()}
	case replay.Unchecked:
		c.Error = &junitProblem{Message: r.Reason}
	case replay.Skipped:
		c.Skipped = &junitProblem{Message: r.Reason}
	}
	return c
}
