// Package importer brings in data from other programs: users and networks from
// a znc.conf, history from chat logs, and both from soju's database. Its subpackages parse the formats.
//
// Files are read by the calling process, because a running bouncer may not be
// allowed to read them. What was read is then stored through admin commands.
package importer

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/importer/sojudb"
)

func init() {
	admin.Register(storeConfig{})
	admin.Register(storeSojuConfig{})
	admin.Register(storeRecords{})
	admin.Register(saveImport{})
	admin.Register(List{})
	admin.Register(Undo{})
}

// An Import says which files to import and where their contents go.
type Import struct {
	// Paths are files, or folders to search for logs.
	Paths []string
	// Network and Buffer are needed only where the logs' paths do not show them.
	User, Network, Buffer string
	// Zone is the time zone that the logs were written in. With [time.Local], a znc.conf above them may give another.
	Zone *time.Location
	// Progress, if set, is called with the bytes of logs read so far and in total.
	Progress func(done, total int64)
	// PassOver, if set, is called for each file in a folder that is not imported, or not to its end.
	PassOver func(path string, reason error)
	// DryRun reports what would be imported, and changes nothing.
	DryRun bool

	// run is set by [Import.Run].
	run *run
}

// A Result is what an [Import] did.
type Result struct {
	// ID names the import for [Undo]. It is empty if nothing was added.
	ID     string
	DryRun bool
	// Places are the buffers that were written to, in the order in which they were first met.
	Places []Place
	// OverLimit has, after a dry run, the users whose history the import would fill.
	OverLimit []HistoryForecast

	Configs []ConfigResult
	// Soju has an element for each database whose messages were imported to the end.
	Soju []SojuResult
	// Logs is nil unless logs were imported to the end.
	Logs *LogResult
}

// Run carries out the import. After an error, the result holds the steps that were finished.
func (im Import) Run(ctx context.Context, r *admin.Runner) (result Result, err error) {
	if im.run, err = startRun(ctx, r, im.Paths, im.DryRun); err != nil {
		return result, err
	}
	result, err = im.importPaths(ctx)
	id, endErr := im.run.end(ctx)
	result.ID, result.DryRun, result.Places = id, im.DryRun, im.run.places
	result.OverLimit = im.run.forecaster.overLimit()
	return result, cmp.Or(err, endErr)
}

// importPaths imports each znc.conf and then the logs.
func (im Import) importPaths(ctx context.Context) (result Result, err error) {
	var logPaths []string
	for _, path := range im.Paths {
		if sojudb.Recognise(headOf(path)) {
			if err := im.importSoju(ctx, path, &result); err != nil {
				return result, fmt.Errorf("%s: %w", path, err)
			}
			continue
		}
		isConfig := isZNCConfig(path)
		if !isConfig {
			logPaths = append(logPaths, path)
		}
		if !isConfig && !isZNCFolder(path) {
			continue
		}
		config, err := im.importConfig(ctx, path)
		if err != nil {
			return result, err
		}
		result.Configs = append(result.Configs, config)
	}
	if len(logPaths) == 0 {
		return result, nil
	}
	im.Paths = logPaths
	result.Logs, err = im.importLogs(ctx)
	return result, err
}

// headOf returns the start of a file, by which its kind is recognised. It returns nothing
// for one that cannot be read, which is then tried as a log, and that reports why.
func headOf(path string) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, 8<<10))
	return head
}
