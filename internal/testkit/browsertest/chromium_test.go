package browsertest

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience only turns a hang into a failure. Nothing here depends on how long a step takes.
const patience = 90 * time.Second

func startChromium(t *testing.T) context.Context {
	t.Helper()
	if testing.Short() {
		t.Skip("the browser tests do not run under -short")
	}
	path, err := exec.LookPath(cmp.Or(os.Getenv("RETICK_CHROMIUM"), "chromium"))
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("Chromium is missing: install it, or set RETICK_CHROMIUM to its path")
	}
	require.NoError(t, err, "CI must have Chromium")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(640, 480),
		chromedp.Flag("enable-unsafe-swiftshader", true), // WebGL with no graphics card
		chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium will not start as root without it
	)
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	browser, stopBrowser := chromedp.NewContext(allocator)
	t.Cleanup(stopAllocator)
	t.Cleanup(stopBrowser)
	require.NoError(t, chromedp.Do(browser))
	return browser
}

// A tab is one page of the browser.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu     sync.Mutex
	errors []string
}

func openTab(browser context.Context, t *testing.T) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	b := &tab{t: t, ctx: ctx}
	messages := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.Type == chromedp.ConsoleError || m.Type == chromedp.ConsoleException {
				b.mu.Lock()
				b.errors = append(b.errors, m.Text+" at "+m.URL)
				b.mu.Unlock()
			}
		}
	})
	t.Cleanup(listening.Wait)
	t.Cleanup(closeTab)
	return b
}

func (b *tab) consoleErrors() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return append([]string(nil), b.errors...)
}

func (b *tab) assertNoConsoleError() {
	b.t.Helper()
	assert.Empty(b.t, b.consoleErrors(), "the console has errors")
}

func (b *tab) visit(url string) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, chromedp.Navigate(url)))
}

// prepare runs a script in each page before the page's own.
func (b *tab) prepare(script string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	require.NoError(b.t, err)
}

func eval[T any](b *tab, expression string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err, "%s\nconsole: %q", expression, b.consoleErrors())
	return result
}

func (b *tab) run(script string) {
	b.t.Helper()
	eval[chromedp.Void](b, script)
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return eval[string](b, "document.querySelector('"+selector+"')?.textContent ?? ''")
}

// until waits for a JavaScript condition.
func (b *tab) until(condition string) {
	b.t.Helper()
	if !eventually(func() bool { return eval[bool](b, "Boolean("+condition+")") }) {
		b.t.Fatalf("never true: %s\nnotice: %q\nconsole: %q", condition, b.text("#notice p, #retick-banner"), b.consoleErrors())
	}
}

func eventually(condition func() bool) bool {
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (b *tab) key(kind input.DispatchKeyEventType, code string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: code})
	require.NoError(b.t, err)
}

func (b *tab) hold(code string)    { b.key(input.DispatchKeyEventTypeKeyDown, code) }
func (b *tab) release(code string) { b.key(input.DispatchKeyEventTypeKeyUp, code) }

func (b *tab) tap(code string) {
	b.hold(code)
	b.release(code)
}

func (b *tab) click(x, y float64) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, chromedp.MouseClickXY(x, y)))
}
