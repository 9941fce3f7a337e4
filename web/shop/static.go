package shop

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/maypok86/otter/v2"

	"seckill/web/bridge"
)

// A static is a page that is ready to send, so that sending it is only a copy.
type static struct {
	status         int
	tag            string
	plain, gzipped encoding
}

type encoding struct {
	header http.Header
	body   []byte
}

func newStatic(status int, page []byte, caching string) (*static, error) {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // it fails only on a wrong level
	_, err := packer.Write(page)
	if err = cmp.Or(err, packer.Close()); err != nil {
		return nil, err
	}
	digest := sha256.Sum256(page)
	s := &static{status: status, tag: fmt.Sprintf(`"%x"`, digest[:12])}
	encode := func(body []byte) encoding {
		return encoding{body: body, header: http.Header{
			"Content-Type": {"text/html; charset=utf-8"}, "Content-Length": {strconv.Itoa(len(body))},
			"Cache-Control": {caching}, "Vary": {"Accept-Encoding"},
			"Etag":                    {"W/" + s.tag}, // weak, because it stands for both encodings
			"Content-Security-Policy": {"frame-ancestors 'none'"}, "X-Content-Type-Options": {"nosniff"},
		}}
	}
	s.plain, s.gzipped = encode(page), encode(packed.Bytes())
	s.gzipped.header.Set("Content-Encoding", "gzip")
	return s, nil
}

func (s *static) send(c echo.Context) error {
	asked, response, chosen := c.Request().Header, c.Response(), &s.plain
	if strings.Contains(asked.Get("Accept-Encoding"), "gzip") {
		chosen = &s.gzipped
	}
	maps.Copy(response.Header(), chosen.header)
	if s.status == http.StatusOK && strings.Contains(asked.Get("If-None-Match"), s.tag) {
		return c.NoContent(http.StatusNotModified)
	}
	response.WriteHeader(s.status)
	bridge.Share(response.Writer, chosen.body)
	return nil
}

// A shelf keeps pages by what they say, so each is rendered once however many ask for it.
type shelf[Content comparable] struct {
	pages *otter.Cache[Content, *static]
	load  otter.LoaderFunc[Content, *static]
}

func newShelf[Content comparable](size int, caching string, render func(Content) ([]byte, error)) shelf[Content] {
	return shelf[Content]{
		pages: otter.Must(&otter.Options[Content, *static]{MaximumSize: size}),
		load: func(_ context.Context, content Content) (*static, error) {
			page, err := render(content)
			if err != nil {
				return nil, err
			}
			return newStatic(http.StatusOK, page, caching)
		},
	}
}

func (s shelf[Content]) get(content Content) (*static, error) {
	return s.pages.Get(context.Background(), content, s.load)
}
