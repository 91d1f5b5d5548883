// Package importer brings in data from other programs: users and networks from
// a znc.conf, and history from chat logs. Its subpackages parse the formats.
//
// Files are read by the calling process, because a running bouncer may not be
// allowed to read them. What was read is then stored through admin commands.
package importer

import (
	"context"
	"time"

	"example.com/sluice/internal/admin"
)

func init() {
	admin.Register(storeConfig{})
	admin.Register(storeRecords{})
}

// An Import says which files to import and where their contents go.
type Import struct {
	// Paths are files, or folders to search for logs.
	Paths []string
	// Network and Buffer are needed only where the logs' paths do not show them.
	User, Network, Buffer string
	// Zone is the time zone that the logs were written in.
	Zone *time.Location
	// Progress, if set, is called with the bytes of logs read so far and in total.
	Progress func(done, total int64)
}

// A Result is what an [Import] did.
type Result struct {
	Configs []ConfigResult
	// Ignored describes each file in a folder that is not a chat log, as "path: reason".
	Ignored []string
	// Logs is nil unless logs were imported to the end.
	Logs *LogResult
}

// Run imports each znc.conf and then the logs. After an error, the result holds the steps that were finished.
func (im Import) Run(ctx context.Context, r *admin.Runner) (result Result, err error) {
	var logPaths []string
	for _, path := range im.Paths {
		if !isZNCConfig(path) {
			logPaths = append(logPaths, path)
			continue
		}
		config, err := im.importConfig(ctx, r, path)
		if err != nil {
			return result, err
		}
		result.Configs = append(result.Configs, config)
	}
	if len(logPaths) == 0 {
		return result, nil
	}
	im.Paths = logPaths
	var files []logFile
	if files, result.Ignored, err = im.findLogs(); err == nil {
		result.Logs, err = im.importLogs(ctx, r, files)
	}
	return result, err
}
