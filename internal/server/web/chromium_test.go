package web

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/sextant/sextant/internal/testkit"
)

// patience is spent only on a failure, so it allows for a very busy machine.
const patience = 2 * time.Minute

// tab is the one tab of a real Chromium.
type tab struct {
	testing.TB
	ctx context.Context

	mu       sync.Mutex
	problems []string // what the console has shown
}

func chromium(t testing.TB) *tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testkit.Program(t, "chromium")), chromedp.WindowSize(1280, 900),
		chromedp.DisableGPU, chromedp.IgnoreCertErrors, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(patience))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, _ = chromedp.NewContext(ctx, chromedp.WithErrorf(func(string, ...any) {})) // events newer than the library
	b := &tab{TB: t, ctx: ctx}
	chromedp.ListenTarget(ctx, func(event any) {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			b.problems = append(b.problems, e.ExceptionDetails.Error())
		case *runtime.EventConsoleAPICalled:
			b.problems = append(b.problems, "console."+string(e.Type))
		case *log.EventEntryAdded: // refused loads and breaches of the policy
			if e.Entry.Level == log.LevelError {
				b.problems = append(b.problems, e.Entry.Text+" "+e.Entry.URL)
			}
		}
	})
	if err := chromedp.Run(ctx); err != nil {
		t.Fatal(err)
	}
	return b
}

// stepper runs steps of a test in one tab.
type stepper struct {
	*tab
	t *testing.T
}

func steps(t *testing.T) stepper {
	testkit.Node(t, "axe-core")
	return stepper{chromium(t), t}
}

// step fails if the console shows anything.
func (b stepper) step(name string, run func()) {
	b.t.Run(name, func(t *testing.T) {
		b.TB = t
		run()
		b.quiet("")
	})
}

func (b *tab) do(actions ...chromedp.Action) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Run(ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

func (b *tab) open(address string) { b.Helper(); b.do(chromedp.Navigate(address)) }
func (b *tab) press(keys string)   { b.Helper(); b.do(chromedp.KeyEvent(keys)) }

func (b *tab) eval(expression string) (text string) {
	b.Helper()
	b.do(chromedp.Evaluate("(async () => String(await ("+expression+")))()", &text,
		func(p *runtime.EvaluateParams) *runtime.EvaluateParams { return p.WithAwaitPromise(true) }))
	return text
}

// middle returns where an element is on screen.
func (b *tab) middle(selector string) (x, y float64) {
	b.Helper()
	at := b.eval(fmt.Sprintf(`(r => (r.x + r.width/2) + " " + (r.y + r.height/2))(document.querySelector(%q).getBoundingClientRect())`, selector))
	must(fmt.Sscan(at, &x, &y))
	return x, y
}

// click uses the mouse, so it misses what is covered or out of sight.
func (b *tab) click(selector string) { b.Helper(); b.do(chromedp.MouseClickXY(b.middle(selector))) }

// follow brings a link into sight, and clicks it.
func (b *tab) follow(selector string) {
	b.Helper()
	b.until(fmt.Sprintf("document.querySelector(%q)", selector))
	b.eval(fmt.Sprintf(`document.querySelector(%q).scrollIntoView({block: "center"})`, selector))
	b.click(selector)
}

// until waits for something to be true of a view that has loaded.
func (b *tab) until(condition string) {
	b.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(30 * time.Millisecond) {
		var met bool
		// It fails while the tab is between pages.
		if chromedp.Run(b.ctx, chromedp.Evaluate(`document.readyState === "complete" && !!(`+condition+`)`, &met)) == nil && met {
			return
		}
	}
	b.Fatalf("never true: %s\nat %s", condition, b.eval(`location.href + "\n" + document.body.innerText`))
}

func has(selector, text string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))`, selector, text)
}

// quiet checks that the console has shown nothing since it was last checked, but what has a text.
func (b *tab) quiet(except string) {
	b.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, problem := range b.problems {
		if except == "" || !strings.Contains(problem, except) {
			b.Errorf("in the console: %s", problem)
		}
	}
	b.problems = nil
}

// audit runs axe-core on the view in a colour scheme, and checks that it fits a phone.
// With SEXTANT_TEST_SCREENSHOTS set to a folder, it also saves a picture there.
func (b *tab) audit(name, scheme string) {
	b.Helper()
	axe := must(os.ReadFile(testkit.Node(b, "axe-core", "axe.min.js")))
	b.do(emulation.SetEmulatedMedia().WithFeatures([]*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}), chromedp.Evaluate(string(axe)+";0", nil))
	if dir := os.Getenv("SEXTANT_TEST_SCREENSHOTS"); dir != "" {
		var png []byte
		b.do(chromedp.CaptureScreenshot(&png))
		must(0, os.WriteFile(filepath.Join(dir, name+".png"), png, 0o600))
	}
	found := b.eval(`axe.run({preload: false, resultTypes: ["violations"]}).then(r => r.violations.filter(v => ["serious", "critical"].includes(v.impact))
		.map(v => v.id + ": " + v.nodes[0].html.slice(0, 200) + " " + v.nodes[0].failureSummary).join("\n"))`)
	if found != "" {
		b.Errorf("axe on %s, %s:\n%s", name, scheme, found)
	}
	defer b.phone()()
	if b.eval(`document.documentElement.scrollWidth > innerWidth || [...document.querySelectorAll(".panel > *, .callout")].some(e => !e.matches(".scroller, .stage") && e.scrollWidth > e.clientWidth + 1)`) == "true" {
		b.Errorf("%s is too wide for a phone: %s", name, b.eval(`[...document.querySelectorAll("body *")]
			.filter(e => e.getBoundingClientRect().right > innerWidth).slice(0, 3).map(e => e.outerHTML.slice(0, 120)).join(" ")`))
	}
}

// phone makes the window as narrow as a phone's, and returns what puts it back as it was. Both wait
// for the page, which learns of a new size after Chromium has answered.
func (b *tab) phone() (restore func()) {
	b.Helper()
	width := b.eval("innerWidth")
	if width == "375" {
		return func() {}
	}
	b.do(emulation.SetDeviceMetricsOverride(375, 800, 1, false))
	b.until("innerWidth === 375")
	return func() {
		b.Helper()
		b.do(emulation.ClearDeviceMetricsOverride())
		b.until("innerWidth === " + width)
	}
}
