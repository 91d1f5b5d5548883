package serve

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"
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
