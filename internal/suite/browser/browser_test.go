// Package browser uses the sale page and the console in real Chromium, against real nodes.
//
// With -screenshots DIR, it also saves each state that it passes through, at the widths of a
// phone and a desktop, in light and dark.
package browser

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

var screenshots = flag.String("screenshots", "", "a folder to save screenshots in")

// chromium starts the one browser that all the tests share.
var chromium func() (context.Context, error)

func TestMain(m *testing.M) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WSURLReadTimeout(rig.Patience),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium has no sandbox for root
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	defer stop()
	browser, quit := chromedp.NewContext(allocator)
	defer quit()
	chromium = sync.OnceValues(func() (context.Context, error) { return browser, chromedp.Do(browser) })
	rig.Main(m)
}

// A device is what a person browses with. The zero value speaks English, and is in Shanghai.
type device struct {
	chinese bool
	zone    string
	// script runs in each page, before the page's own.
	script string
}

// A tab has cookies and storage of its own. An exception in a page, or a breach of its
// content security policy, fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu       sync.Mutex
	requests []string
}

func newTab(t *testing.T, d device) *tab {
	t.Helper()
	browser, err := chromium()
	require.NoError(t, err, "Chromium did not start; make test installs it")
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	b := &tab{t: t, ctx: ctx}
	require.NoError(t, chromedp.Listen(ctx, func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.requests = append(b.requests, sent.Request.Method+" "+sent.Request.URL)
		}
	}))
	var watching sync.WaitGroup
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err == nil && (message.IsException() || strings.Contains(message.Text, "Content Security Policy")) {
				t.Errorf("the page complained: %s", message)
			}
		}
	})
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the tab showed:\n%s", b.peek("location.href + '\\n' + document.body.innerText"))
		}
		closeTab()
		watching.Wait()
	})

	agent, zone := emulation.SetUserAgentOverrideParams{UserAgent: "Chromium", AcceptLanguage: "en-GB"}, "Asia/Shanghai"
	if d.chinese {
		agent.AcceptLanguage = "zh-CN"
	}
	if d.zone != "" {
		zone = d.zone
	}
	command(b, emulation.SetUserAgentOverride, agent)
	command(b, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
	command(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	command(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: d.script})
	b.do(chromedp.EmulateViewport(phone, 780))
	return b
}

const phone, desktop = 360, 1200

func command[Params, Result any](b *tab, name cdp.Command[Params, Result], params Params) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, name, params)
	require.NoError(b.t, err)
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, rig.Patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

func (b *tab) open(url string) { b.t.Helper(); b.do(chromedp.Navigate(url)) }

// peek gives "" while the page is being replaced.
func (b *tab) peek(expression string) string {
	text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	return text
}

func (b *tab) text(selector string) string {
	return b.peek(fmt.Sprintf("document.querySelector(%q).innerText", selector))
}

func (b *tab) until(condition string) {
	b.t.Helper()
	rig.Until(b.t, condition, func() bool { return b.peek("document.readyState == 'complete' && !!("+condition+")") == "true" })
}

// reads waits until an element shows this text.
func (b *tab) reads(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelector(%q).innerText.includes(%q)", selector, text))
}

// click waits until the element shows, and clicks its middle with the mouse.
func (b *tab) click(selector string) {
	b.t.Helper()
	element := fmt.Sprintf("document.querySelector(%q)", selector)
	b.until(element + ".checkVisibility()")
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64](`(e => {
		e.scrollIntoView({block: "center"});
		const box = e.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(`+element+")"))
	require.NoError(b.t, err)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// sent counts the requests so far whose method and address hold this text.
func (b *tab) sent(text string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(b.requests), func(request string) bool { return !strings.Contains(request, text) }))
}

// looksRight checks that the page fits a phone, and takes the screenshots.
func (b *tab) looksRight(name string) {
	b.t.Helper()
	assert.Equal(b.t, "true", b.peek("document.documentElement.scrollWidth <= innerWidth"), "%s is wider than a phone", name)
	if *screenshots == "" {
		return
	}
	require.NoError(b.t, os.MkdirAll(*screenshots, 0o750))
	for _, scheme := range []string{"dark", "light"} {
		command(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		for _, width := range []int64{desktop, phone} {
			b.do(chromedp.EmulateViewport(width, 780))
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			require.NoError(b.t, err)
			file := fmt.Sprintf("%s-%s-%s-%d.png", name, b.peek("document.documentElement.lang"), scheme, width)
			require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, file), picture, 0o600))
		}
	}
}
