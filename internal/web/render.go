package web

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/textio"
	"example.com/sluice/internal/upload"
)

//go:embed templates static
var files embed.FS

// A section is an entry of the menu. It is current on the pages whose paths begin with prefix.
type section struct {
	Label, Path string
	prefix      string
	access      access
	Current     bool
}

var menu = []section{
	{Label: "Networks", Path: "/", prefix: "/network"},
	{Label: "Channels", Path: "/channels"},
	{Label: "History", Path: "/history"},
	{Label: "Notices", Path: "/notices"},
	{Label: "Rules", Path: "/rules"},
	{Label: "Push", Path: "/push"},
	{Label: "Devices", Path: "/devices"},
	{Label: "Uploads", Path: "/uploads"},
	{Label: "Profile", Path: "/profile"},
	{Label: "Password", Path: "/password"},
	{Label: "Users", Path: "/users", prefix: "/user", access: admins},
}

// A page is what a template is given. Data is the handler's own.
type page struct {
	Title, Flash string
	Caller       accounts.Caller
	Menu         []section
	// Broadcasts are those that no device of the user's has been told.
	Broadcasts []bouncer.Broadcast
	// Address is the page's own, and Chat that of the browser client if there is one.
	Address, Chat string
	Token         string
	Form          form
	Failed        bool
	Data          any
}

// pages holds each file of templates/ with the layout, by its name.
var pages = sync.OnceValue(func() map[string]*template.Template {
	layout := template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"hint": withHint, "type": withType, "required": required, "options": withOptions, "autocomplete": withAutocomplete, "password": asPassword,
		"link": link, "static": staticLink, "ago": ago, "count": textio.Count, "size": upload.FormatSize, "plain": plainText, "join": strings.Join, "buffer": bufferTitle,
	}).ParseFS(files, "templates/layout.html", "templates/parts.html"))
	names, _ := fs.Glob(files, "templates/*.html") // the pattern is valid
	parsed := map[string]*template.Template{}
	for _, name := range names {
		parsed[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(layout.Clone()).ParseFS(files, name))
	}
	return parsed
})

// render answers with the page that the named template makes of data.
func (r *request) render(name, title string, data any) error {
	p := page{Title: title, Caller: r.caller, Address: r.URL.RequestURI(), Form: r.form, Failed: r.form.problem != "", Data: data}
	if r.session != "" {
		p.Token, p.Menu = formToken(r.session), r.menu()
		p.Broadcasts, _ = run(r, admin.ListBroadcasts{}) // if they cannot be read, the page is still of use
		// A browser's own request for an icon must not use up the flash.
		if r.status == 0 {
			p.Flash = r.site.flashes.take(r.session).text
		}
	}
	if client := r.site.bouncer.Public.WebClient; client != nil {
		p.Chat = client.String()
	}
	var out bytes.Buffer
	if err := pages()[name].Execute(&out, p); err != nil {
		r.site.log.Error("cannot render a page", "page", name, "err", err)
		return statusError{http.StatusInternalServerError, err}
	}
	r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.w.WriteHeader(cmp.Or(r.status, http.StatusOK))
	_, _ = out.WriteTo(r.w) // it fails only if the browser has gone
	return nil
}

func (r *request) menu() []section {
	sections := slices.DeleteFunc(slices.Clone(menu), func(s section) bool { return s.access == admins && !r.caller.Admin })
	for i, s := range sections {
		sections[i].Current = r.URL.Path == s.Path || strings.HasPrefix(r.URL.Path, cmp.Or(s.prefix, s.Path))
	}
	return sections
}

// staticLinks has the address of each static file. It changes with the contents, so browsers may keep them.
var staticLinks = sync.OnceValue(func() map[string]string {
	links := map[string]string{}
	entries, _ := files.ReadDir("static") // embedded files cannot fail
	for _, entry := range entries {
		contents, _ := files.ReadFile("static/" + entry.Name())
		sum := sha256.Sum256(contents)
		links[entry.Name()] = fmt.Sprintf("/static/%s?v=%x", entry.Name(), sum[:6])
	}
	return links
})

func staticLink(name string) string { return staticLinks()[name] }

func serveStatic(r *request) error {
	name := r.PathValue("file")
	if staticLink(name) == "" {
		return errNoPage
	}
	r.w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	http.ServeFileFS(r.w, r.Request, files, "static/"+name)
	return nil
}

// ago says how long ago t was, which needs no time zone, or gives its date if that is long.
func ago(t time.Time) string {
	const day = 24 * time.Hour
	switch d := time.Since(t); {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return textio.Count(int(d/time.Minute), "minute") + " ago"
	case d < day:
		return textio.Count(int(d/time.Hour), "hour") + " ago"
	case d < 30*day:
		return textio.Count(int(d/day), "day") + " ago"
	default:
		return t.UTC().Format("2 Jan 2006")
	}
}
