//go:build unix

package main

import (
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	screenshots = flag.String("screenshots", "", "save each view of the web page in this `folder`, light and dark, wide and narrow")
	webPatience = flag.Duration("web-patience", patience, "how long to wait for the web page before failing")
)

// site is a server, and a browser to look at its page.
type site struct {
	browser
	sh      shell
	address string
}

func TestWebPage(t *testing.T) {
	b := newBrowser(t)
	server, sh := newShell(t).serve(newData(t))
	sh.run("deploy", guest, "--env", "FIRST=set").exits(0)
	for _, c := range []struct {
		name string
		test func(site)
		// refusals are the statuses that the case provokes. Chromium logs each as an error.
		refusals []string
	}{
		{"FindsABlockedRun", findsABlockedRun, []string{"422"}},
		{"SignalsARunAndSeesItFinish", signalsARun, nil},
		{"ShowsMarkupAsText", showsMarkupAsText, nil},
		{"QueriesAtAPastEvent", queriesAtAPastEvent, nil},
		{"CancelsAndRedrives", cancelsAndRedrives, nil},
		{"PagesThroughALongHistory", pagesThroughALongHistory, nil},
		{"OpensEveryView", opensEveryView, nil},
		// This closes the server to callers without a token, so it comes last.
		{"SignsInWithAToken", signsInWithAToken, []string{"401"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := site{b, sh, server.address()}
			s.t, s.sh.t = t, t
			c.test(s)
			s.checkLogs(c.refusals)
		})
	}
}

func (s site) checkLogs(refusals []string) {
	for _, entry := range s.log("browser") {
		if !slices.ContainsFunc(refusals, func(status string) bool { return strings.Contains(entry.Message, "status of "+status) }) {
			s.t.Errorf("the console has an error: %s", entry.Message)
		}
	}
	requests := s.requests()
	if len(requests) == 0 {
		s.t.Error("the browser reported no requests")
	}
	for _, address := range requests {
		if address.Host != s.address {
			s.t.Errorf("the page asked for %s", address)
		}
	}
}

func (s site) visit(place string) { s.open("http://" + s.address + "/#/" + place) }
func (s site) visitRun(id string) { s.visit("run?id=" + url.QueryEscape(id)) }

func (s site) start(workflowType, id, input string) {
	s.t.Helper()
	s.sh.run("start", workflowType, "--id", id, "--input", input).exits(0)
}

// looksRight checks that the view fits a wide and a narrow window, and saves screenshots if the flag asks.
func (s site) looksRight(name string) {
	s.t.Helper()
	for _, width := range []int{400, 1280} {
		s.devTools("Emulation.setDeviceMetricsOverride", fields{"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false}, nil)
		var excess int
		if s.eval(&excess, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); excess > 0 {
			s.t.Errorf("%s is %d px too wide for %d px", name, excess, width)
		}
		if *screenshots == "" {
			continue
		}
		for _, scheme := range []string{"dark", "light"} {
			s.devTools("Emulation.setEmulatedMedia", fields{"features": []fields{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
			var image struct{ Data []byte }
			s.devTools("Page.captureScreenshot", fields{}, &image)
			must(s.t, os.MkdirAll(*screenshots, 0o750))
			must(s.t, os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%d-%s.png", name, width, scheme)), image.Data, 0o600))
		}
	}
}

func findsABlockedRun(s site) {
	s.start("panic", "invoice-2041", `"no tax rate for the region"`)
	s.start("await", "approval-77", "null")
	s.sh.run("result", "invoice-2041").exits(1)
	s.visit("runs")
	s.sees("table", "invoice-2041", "approval-77")

	s.write("Search", `WorkflowType = = "`+enterKey)
	s.sees("[role=alert]", "uery")
	s.click("Clear")
	s.sees("table", "approval-77")
	s.click("Blocked")
	s.click("Find runs")
	s.sees(".filters", "Clear")
	s.lacks("table", "approval-77")
	s.click("invoice-2041")
	s.sees(".trouble", "Blocked: panic", "no tax rate for the region")
	s.sees(".trouble pre", "main.go:")
	s.looksRight("blocked")
}

func signalsARun(s site) {
	s.start("count", "signalled", "0")
	s.visitRun("signalled")
	s.sees(".waits", "signal", "go")
	s.eval(nil, "window.notReloaded = true")
	s.click("Signal")
	s.write("Input, as JSON", "yes")
	s.click("Send signal")
	s.sees("dialog [role=alert]", "not JSON")
	s.looksRight("signal")

	// A float64 cannot hold this.
	const large = "9223372036854775807"
	s.write("Input, as JSON", large)
	s.click("Send signal")
	s.sees(".title", "completed")
	s.sees("[aria-label=Output]", large)
	s.sees(".timeline", "SignalReceived", "WorkflowCompleted")
	s.sh.run("result", "signalled").prints(large)
	var notReloaded bool
	if s.eval(&notReloaded, "window.notReloaded === true"); !notReloaded {
		s.t.Error("the page was loaded again")
	}
}

func showsMarkupAsText(s site) {
	const id, markup = "<b>a/../é?%2F #&x=+</b>", "<img src=x onerror=alert(1)><b>bold</b>"
	hasNoMarkup := func() {
		s.t.Helper()
		var found int
		if s.eval(&found, `document.querySelectorAll("main b, main img").length`); found > 0 {
			s.t.Errorf("users' text made %d elements", found)
		}
	}
	s.start("fail", id, `"`+markup+`"`)
	s.sh.run("result", id).exits(1)
	s.start("echo", "..", "1")
	s.visit("runs")
	s.sees("table", id)
	hasNoMarkup()
	s.click(id)
	s.sees("h1", id)
	s.sees(".trouble", markup)
	s.sees("[aria-label=Input]", markup)
	s.click("WorkflowFailed")
	s.sees(".timeline pre", markup)
	hasNoMarkup()
	s.looksRight("failed")
	s.click("Logs")
	s.sees(".tabs + div", "  "+markup)
	hasNoMarkup()

	s.visitRun("..")
	s.sees("[role=alert]", `cannot ask for the name ".."`)
}

func queriesAtAPastEvent(s site) {
	s.start("chat", "support-chat", "[]")
	s.sh.run("send", "support-chat", "in", "--input", `"first"`).exits(0)
	s.visitRun("support-chat")
	s.sees(".timeline", "MessagePublished")
	s.sh.run("send", "support-chat", "in", "--input", `"second"`).exits(0)
	s.sees(".timeline", "second")

	s.click("Query")
	s.write("Query name", "last")
	s.write("Input, as JSON", "1"+enterKey)
	s.sees(".answer", "Answer now", `["second"]`)
	s.click("Timeline")
	s.act(`(//summary[span="MessagePublished"])[last()]`, "/click", fields{})
	s.click("Query at this event")
	s.sees(".answer", "Answer after event", `["first"]`)
	s.looksRight("query")

	s.click("Messages")
	s.sees("table", "inbound", "consumed", `"second"`)
	s.looksRight("messages")
}

func cancelsAndRedrives(s site) {
	s.start("retry", "payout-318", `"the bank answered 503"`)
	s.visitRun("payout-318")
	s.sees(".waits", "refuse", "next try at", "the bank answered 503")
	s.click("Retry now")
	s.click("Retry activities")
	s.sees(".waits", "attempt 3")
	s.visitRun("payout-318")
	s.sees(".timeline", "ActivityRetryScheduled")
	s.looksRight("retrying")
	s.click("Cancel")
	s.write("Reason", "paid by hand"+enterKey)
	s.sees(".title", "cancelled")
	s.sees(".timeline", "paid by hand")

	s.start("twice", "setup", "null")
	s.sh.run("result", "setup").exits(1)
	s.visitRun("setup")
	s.sees(".trouble", "SECOND is not set")
	s.click("Redrive")
	s.click("Dry run")
	s.sees("dialog", "would resume at step 2")
	s.click("Redrive run")
	s.sees(".facts", "Previous run")
}

func pagesThroughALongHistory(s site) {
	s.start("count", "ledger-import", "9998")
	s.visitRun("ledger-import")
	s.sees(".position", "Events 9,901–10,000 of 10,000")
	s.looksRight("long")
	s.click("Older")
	s.sees(".position", "9,801–9,900")
	s.write("Go to event", "5000"+enterKey)
	s.sees("details[open]", "5000", "4997")

	// New events must not move the window from under someone who is reading.
	s.sh.run("signal", "ledger-import", "go", "--input", "1").exits(0)
	s.sees(".position", "4,901–5,000 of 10,002")
	s.click("Oldest")
	s.sees(".timeline", "WorkflowStarted")
	s.click("Newest")
	s.sees(".timeline", "WorkflowCompleted")
	var rows int
	if s.eval(&rows, `document.querySelectorAll(".timeline li").length`); rows != 100 {
		s.t.Errorf("the timeline has %d rows, want 100", rows)
	}
}

func opensEveryView(s site) {
	s.start("parent", "order-5512", `"shipment-5512"`)
	s.visitRun("order-5512")
	s.sees(".timeline", "ChildRunStarted")
	s.click("Children")
	s.sees("table", "shipment-5512")
	s.click("shipment-5512")
	s.sees("h1", "shipment-5512")
	s.sees(".facts", "Parent", "order-5512")
	s.click("Stack")
	s.sees(".tabs + div", "main.go:")
	s.act(`//button[.="Runs"]`, "/click", fields{})
	s.sees("table", "shipment-5512")
	s.click("Runs")
	s.sees("table", "order-5512")
	s.looksRight("runs")

	s.click("Modules")
	s.sees("table", "deployed", "await")
	s.looksRight("modules")

	s.call("worker/register", `{"worker_id": "packer-1", "task_queue": "warehouse", "runtime": "go", "supported_activity_types": ["ship"]}`)
	s.sh.run("start", "label", "--queue", "printing").exits(0)
	s.click("Workers")
	s.sees("main", "packer-1", "warehouse", "printing")
	s.looksRight("workers")

	s.sh.run("schedule", "create", "yearly-report", "echo", "--cron", "0 6 1 1 *", "--timezone", "Europe/Berlin").exits(0)
	s.click("Schedules")
	s.sees("table", "yearly-report", "0 6 1 1 *", "active")
	s.click("Trigger")
	s.click("Trigger schedule")
	s.sees("table", "1 fired")
	s.click("Pause")
	s.click("Pause schedule")
	s.sees("table", "paused", "Resume")
	s.looksRight("schedules")

	s.sh.run("namespace", "create", "staging").exits(0)
	s.visit("runs")
	s.click("staging")
	s.sees("main", "This namespace has no runs")

	// One more than a page holds.
	for i := range 51 {
		s.call("workflows", fmt.Sprintf(`{"workflow_type": "batch", "task_queue": "batches", "workflow_id": "batch-%02d"}`, i))
	}
	s.visit("runs?workflow_type=batch")
	s.sees("table", "batch-50", "batch-01")
	s.click("Next")
	s.sees("table", "batch-00")
	s.lacks("table", "batch-01")
	s.click("Previous")
	s.sees("table", "batch-50")
}

// call posts to the API, for what would be slow or impossible with the command line.
func (s site) call(path, body string) {
	s.t.Helper()
	request, err := http.NewRequest(http.MethodPost, "http://"+s.address+"/api/"+path, strings.NewReader(body))
	must(s.t, err)
	request.Header.Set("X-Durable-Workflow-Protocol-Version", "1.20")
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	must(s.t, response.Body.Close())
	if response.StatusCode != http.StatusCreated {
		s.t.Fatalf("POST %s: %s", path, response.Status)
	}
}

func signsInWithAToken(s site) {
	s.start("await", "guarded", "null")
	var admin, reader struct{ Token string }
	s.sh.run("token", "create", "boss", "--role", "admin").decode(&admin)
	s.sh.run("token", "create", "viewer", "--role", "read", "--for", "default", "--token", admin.Token).decode(&reader)
	s.visitRun("guarded")
	s.write("Token", "wrong"+enterKey)
	s.sees("[role=alert]", "does not accept that token")
	s.looksRight("sign-in")

	s.write("Token", reader.Token+enterKey)
	s.sees("h1", "guarded")
	s.sees("header", "viewer · read")
	s.lacks(".heading", "Signal")
	s.click("Export")
	var exports []string
	s.until(func() error {
		if exports, _ = filepath.Glob(filepath.Join(s.downloads, "*.json")); len(exports) == 0 {
			return os.ErrNotExist
		}
		return nil
	})
	s.sh.run("replay", guest, exports[0]).exits(0)

	s.click("Sign out")
	s.write("Token", admin.Token+enterKey)
	s.sees(".heading", "guarded", "Signal")
	for _, address := range s.requests() {
		if text := address.String(); strings.Contains(text, admin.Token) || strings.Contains(text, reader.Token) {
			s.t.Errorf("a token is in the address %s", text)
		}
	}
	s.visit("modules")
	s.sees("table", "deployed")
}
