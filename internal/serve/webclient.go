package serve

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"strconv"
	"strings"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/config"
)

const indexFile = "index.html"

// webClientFiles serves a folder of static files. It lists no folder, and serves nothing hidden or outside dir.
func webClientFiles(dir string) (http.Handler, error) {
	root, err := os.OpenRoot(dir)
	if err == nil {
		_, err = root.Stat(indexFile)
		_ = root.Close() // nothing was written
	}
	if err != nil {
		return nil, fmt.Errorf("--web-client takes the folder of a built browser client, with its %s: %w", indexFile, err)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// It is opened each time, so that the folder can be replaced by a newer build.
		root, err := os.OpenRoot(dir)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		defer root.Close()
		name := strings.TrimPrefix(path.Clean(r.URL.Path), "/")
		if name == "" || strings.HasSuffix(r.URL.Path, "/") {
			name = path.Join(name, indexFile)
		}
		if info, err := fs.Stat(root.FS(), name); err != nil || !info.Mode().IsRegular() || strings.Contains("/"+name, "/.") {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'self'")
		w.Header().Set("Cache-Control", "no-cache")
		http.ServeFileFS(w, r, root.FS(), name)
	}), nil
}

// serveWebClient gives the browser client a port of its own. That makes it another
// origin than the pages, so browsers keep its scripts from reading or submitting them.
func (l *listeners) serveWebClient(opts Options, options bouncer.ListenOptions) error {
	address := opts.WebClientListen
	switch pages, hasPages := l.first("https", "http"); {
	case opts.WebClient == "" && address != "":
		return config.Invalid(errors.New("--web-client-listen needs --web-client"), "web-client-listen")
	case opts.WebClient == "":
		return nil
	case address == "" && !hasPages:
		return config.Invalid(errors.New("--web-client needs an https:// or http:// address in --listen or --web-client-listen"), "web-client")
	case address == "":
		address = besides(pages.URL, pages.given)
	case !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://"):
		return config.Invalid(fmt.Errorf("the web client listens at https:// or http://HOST:PORT, not %q", address), "web-client-listen")
	}
	files, err := webClientFiles(opts.WebClient)
	if err != nil {
		return config.Invalid(err, "web-client")
	}
	router := http.NewServeMux()
	router.Handle("GET "+socketPath, l.bouncer.Acceptor.WebSocketHandler())
	router.Handle("GET /", files)
	options.Router = router
	if l.webClientListener, err = l.bouncer.Acceptor.Listen(address, options); err != nil {
		return config.Invalid(fmt.Errorf("for the web client, whose address --web-client-listen sets: %w", err), "web-client-listen")
	}
	l.webClient = l.advertised(l.webClientListener.URL)
	return nil
}

// besides returns the default address of the web client, from that of the pages as it was bound and as it was given.
func besides(pages *url.URL, given string) string {
	port, _ := strconv.Atoi(pages.Port())
	switch {
	case strings.HasSuffix(given, ":0"):
		port = 0
	case port == 443, port == 80:
		port += 8000
	default:
		port++
	}
	return pages.Scheme + "://" + net.JoinHostPort(pages.Hostname(), strconv.Itoa(port))
}
