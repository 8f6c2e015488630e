package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/internal/server/picture"
)

//go:embed templates static
var files embed.FS

// policy allows the page's own files, and nothing inline.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// templates are parsed on first use, which most commands never make.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/*.html"))
})

// render answers with a template. It sends nothing if that fails.
func (p *page) render(status int, name string, view any) error {
	p.View = view
	var b bytes.Buffer
	if err := templates().ExecuteTemplate(&b, name, p); err != nil {
		return err
	}
	p.c.Header("Cache-Control", "no-store")
	body := b.Bytes()
	if p.Namespace != "" {
		body = inNamespace(body, p.Namespace)
	}
	send(p.c, status, "text/html; charset=utf-8", body)
	return nil
}

// download answers with a file to save.
func (p *page) download(name, contentType string, body []byte) {
	p.c.Header("Cache-Control", "no-store")
	p.c.Header("Content-Disposition", `attachment; filename="`+name+`"`)
	send(p.c, http.StatusOK, contentType, body)
}

func send(c *gin.Context, status int, contentType string, body []byte) {
	c.Header("Content-Security-Policy", policy)
	c.Header("X-Content-Type-Options", "nosniff")
	c.Header("Referrer-Policy", "same-origin")
	c.Header("Content-Type", contentType)
	c.Writer.Header().Add("Vary", "Accept-Encoding")
	if !strings.Contains(c.GetHeader("Accept-Encoding"), "gzip") {
		c.Data(status, contentType, body)
		return
	}
	c.Header("Content-Encoding", "gzip")
	c.Status(status)
	z := gzip.NewWriter(c.Writer)
	_, _ = z.Write(body) // it fails only if the browser has left
	_ = z.Close()
}

// asset is a static file, with a digest that changes its address when it changes.
type asset struct {
	body    []byte
	version string
}

var assets = sync.OnceValue(func() map[string]asset {
	all := map[string]asset{}
	add := func(name string, body []byte) {
		all[name] = asset{body, fmt.Sprintf("%.6x", sha256.Sum256(body))}
	}
	names, _ := fs.Glob(files, "static/*") // embedded, so neither this nor reading can fail
	for _, name := range names {
		body, _ := files.ReadFile(name)
		add(path.Base(name), body)
	}
	add("picture.css", []byte(picture.Style))
	return all
})

// The system's own table of types is not asked, since on Windows it may call a script plain text.
var contentTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

func assetURL(name string) string { return "/static/" + name + "?v=" + assets()[name].version }

func serveStatic(c *gin.Context) {
	a, ok := assets()[c.Param("name")]
	if !ok {
		c.String(http.StatusNotFound, "no such file")
		return
	}
	if c.Query("v") == a.version { // another replica may run another release
		c.Header("Cache-Control", "public, max-age=31536000, immutable")
	}
	send(c, http.StatusOK, contentTypes[path.Ext(c.Param("name"))], a.body)
}
