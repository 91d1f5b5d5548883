package rig

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// A Browser is a tab of headless Chromium, which can resolve no name but 127.0.0.1.
type Browser struct {
	tb  testing.TB
	ctx context.Context
}

// StartBrowser runs Chromium until the test ends.
func StartBrowser(tb testing.TB) *Browser {
	tb.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(locate(tb, "chromium", true)), chromedp.DisableGPU, chromedp.WindowSize(1200, 800),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	tb.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	tb.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	tb.Cleanup(stop)
	b := &Browser{tb, ctx}
	b.Do(chromedp.Navigate("about:blank"))
	return b
}

// InBrowser runs an action and returns its result.
func InBrowser[T any](b *Browser, action chromedp.Action[T]) T {
	b.tb.Helper()
	result, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.tb.Fatal(err)
	}
	return result
}

// Do runs actions that have no result.
func (b *Browser) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.tb.Helper()
	InBrowser(b, chromedp.Steps(steps...))
}

// Load runs actions that lead to another page, waits for that, and returns its status.
func (b *Browser) Load(steps ...chromedp.Action[chromedp.Void]) int {
	b.tb.Helper()
	response, err := chromedp.RunResponse(b.ctx, steps...)
	if err != nil {
		b.tb.Fatal(err)
	}
	return int(response.Status)
}

// Fill types text in place of what the field with that label holds.
func (b *Browser) Fill(label, text string) {
	b.tb.Helper()
	b.focus(label, `[...document.querySelectorAll("label")].find(e => e.innerText == %q)?.control`)
	b.Do(chromedp.KeyEvent(text))
}

// Press works the first visible link or button whose text begins with text, by the keyboard, and waits for the next page.
func (b *Browser) Press(text string) {
	b.tb.Helper()
	b.focus(text, `[...document.querySelectorAll("a, button")].find(e => e.checkVisibility() && e.innerText.startsWith(%q))`)
	b.Load(chromedp.KeyEvent(kb.Enter))
}

func (b *Browser) focus(text, find string) {
	b.tb.Helper()
	script := `(e => { e?.focus(); e?.select?.(); return e == document.activeElement })(` + fmt.Sprintf(find, text) + `)`
	if !InBrowser(b, chromedp.Evaluate[bool](script)) {
		b.tb.Fatalf("cannot focus %q on:\n%s", text, b.Text())
	}
}

// Text returns what the page shows.
func (b *Browser) Text() string {
	b.tb.Helper()
	return InBrowser(b, chromedp.Evaluate[string](`document.body.innerText`))
}

// Expect checks that the page shows each of texts.
func (b *Browser) Expect(texts ...string) {
	b.tb.Helper()
	shown := b.Text()
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			b.tb.Fatalf("%q is not on:\n%s", text, shown)
		}
	}
}

// Await reloads the page until it shows text.
func (b *Browser) Await(text string) {
	b.tb.Helper()
	AwaitText(b.tb, text, func() string {
		b.Load(chromedp.Reload())
		return b.Text()
	})
}

// SetColorScheme makes the browser prefer "light" or "dark".
func (b *Browser) SetColorScheme(scheme string) {
	b.tb.Helper()
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
		b.tb.Fatal(err)
	}
}
