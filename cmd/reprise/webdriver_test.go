//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
)

// browser is a headless Chromium, driven over WebDriver.
type browser struct {
	t testing.TB
	// session is the URL that commands go below.
	session   string
	downloads string
}

type fields = map[string]any

var driverPort = regexp.MustCompile(`started successfully on port (\d+)\.`)

func newBrowser(t *testing.T) browser {
	testtools.Need(t, testtools.ChromeDriver)
	sh := newShell(t)
	sh.program = "chromedriver"
	p := sh.with("HOME="+sh.dir, "XDG_CONFIG_HOME="+sh.dir, "XDG_CACHE_HOME="+sh.dir).start("--port=0")
	p.await("it listens", func() bool { return driverPort.MatchString(p.stdout.String()) })
	b := browser{t, "http://127.0.0.1:" + driverPort.FindStringSubmatch(p.stdout.String())[1] + "/session", t.TempDir()}
	var made struct{ SessionID string }
	err := b.send(http.MethodPost, "", fields{"capabilities": fields{"alwaysMatch": fields{
		"goog:loggingPrefs": fields{"browser": "SEVERE", "performance": "ALL"},
		"goog:chromeOptions": fields{
			"prefs": fields{"download.default_directory": b.downloads, "credentials_enable_service": false},
			"args": []string{
				// Chromium's own sandbox does not start as root, or in most containers.
				"--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--window-size=1280,900",
				"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad", "--disable-crash-reporter",
				"--disable-domain-reliability", "--metrics-recording-only", "--no-pings", "--no-first-run", "--no-proxy-server",
				"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
			},
		},
	}}}, &made)
	if err != nil {
		t.Skip("it needs a Chromium that chromedriver can start: ", err)
	}
	b.session += "/" + made.SessionID
	t.Cleanup(func() { must(t, b.send(http.MethodDelete, "", fields{}, nil)) })
	return b
}

func (b browser) send(method, path string, body fields, into any) error {
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(method, b.session+path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	var reply struct{ Value json.RawMessage }
	switch err := json.NewDecoder(response.Body).Decode(&reply); {
	case err != nil:
		return err
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("WebDriver %s: %.400s", path, reply.Value)
	case into == nil:
		return nil
	default:
		return json.Unmarshal(reply.Value, into)
	}
}

func (b browser) do(path string, body fields, into any) {
	b.t.Helper()
	must(b.t, b.send(http.MethodPost, path, body, into))
}

// eval reads the value of a JavaScript expression, which sees args as arguments.
func (b browser) eval(into any, expression string, args ...any) {
	b.t.Helper()
	b.do("/execute/sync", fields{"script": "return " + expression, "args": append([]any{}, args...)}, into)
}

func (b browser) devTools(command string, params fields, into any) {
	b.t.Helper()
	b.do("/goog/cdp/execute", fields{"cmd": command, "params": params}, into)
}

// until tries until there is no error, and shows the page if it gives up.
func (b browser) until(try func() error) {
	b.t.Helper()
	deadline := time.Now().Add(*webPatience)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			b.t.Fatalf("%v\nThe page reads:\n%.3000s\nConsole: %q", err, b.text("body"), b.log("browser"))
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// open loads the page afresh, even if only the fragment differs.
func (b browser) open(address string) {
	b.t.Helper()
	b.do("/url", fields{"url": "about:blank"}, nil)
	b.do("/url", fields{"url": address}, nil)
}

// text is what the elements that match a CSS selector show, a line apart.
func (b browser) text(selector string) (text string) {
	b.t.Helper()
	b.eval(&text, `Array.from(document.querySelectorAll(arguments[0]), e => e.innerText).join("\n")`, selector)
	return text
}

// sees waits until the selector's elements show each text.
func (b browser) sees(selector string, texts ...string) {
	b.t.Helper()
	b.until(func() error {
		shown := b.text(selector)
		for _, text := range texts {
			if !strings.Contains(shown, text) {
				return fmt.Errorf("%s does not show %q", selector, text)
			}
		}
		return nil
	})
}

// lacks checks that the selector's elements do not show a text now.
func (b browser) lacks(selector, text string) {
	b.t.Helper()
	if shown := b.text(selector); strings.Contains(shown, text) {
		b.t.Errorf("%s shows %q:\n%s", selector, text, shown)
	}
}

// act waits for an element, and gives it a command. The page may replace the element in between.
func (b browser) act(xpath, command string, body fields) {
	b.t.Helper()
	b.until(func() error {
		var element map[string]string
		if err := b.send(http.MethodPost, "/element", fields{"using": "xpath", "value": xpath}, &element); err != nil {
			return err
		}
		return b.send(http.MethodPost, "/element/"+element["element-6066-11e4-a52e-4f735466cecf"]+command, body, nil)
	})
}

// click clicks the first button, link, option or event that has the label.
func (b browser) click(label string) {
	b.t.Helper()
	b.act(`(//button|//a|//option|//summary/span)[.="`+label+`"]`, "/click", fields{})
}

const enterKey = "\uE007"

// write types into the control that has the label, in place of what it holds.
func (b browser) write(label, text string) {
	b.t.Helper()
	control := `//label[span="` + label + `"]/*[2]`
	b.act(control, "/clear", fields{})
	b.act(control, "/value", fields{"text": text})
}

// log takes the entries that have been made since it was last called.
func (b browser) log(kind string) (entries []struct{ Message string }) {
	b.t.Helper()
	b.do("/se/log", fields{"type": kind}, &entries)
	return entries
}

// requests takes the addresses that pages have asked the network for.
func (b browser) requests() (addresses []*url.URL) {
	b.t.Helper()
	for _, entry := range b.log("performance") {
		var event struct {
			Message struct {
				Params struct{ Request struct{ URL string } }
			}
		}
		must(b.t, json.Unmarshal([]byte(entry.Message), &event))
		if address, err := url.Parse(event.Message.Params.Request.URL); err == nil && strings.HasPrefix(address.Scheme, "http") {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
