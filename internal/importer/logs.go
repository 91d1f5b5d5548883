package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/internal/importer/chatlog"
	"example.com/sluice/wire"
)

// batchSize is the most records in one [storeRecords] command.
const batchSize = 2000

// A logFile is a chat log that has been recognised.
type logFile struct {
	path string
	size int64
	chatlog.Origin
}

// A LogResult counts what importing chat logs did.
type LogResult struct {
	Files int
	Zone  *time.Location
	// Added and Duplicates count messages and events. Skipped counts lines that were neither.
	Added, Duplicates, Skipped int
	// FirstSkipped is the first skipped line, as "path:number".
	FirstSkipped string
	// OnlyNetwork is set if logs that name another network went to the user's only one.
	OnlyNetwork string

	bytesDone, bytesTotal int64
}

// importLogs checks that each file has a network to go to before it stores anything.
func (im Import) importLogs(ctx context.Context, files []logFile) (*LogResult, error) {
	result := &LogResult{Files: len(files), Zone: im.Zone}
	var networks []string
	for _, f := range files {
		result.bytesTotal += f.size
		if !slices.Contains(networks, f.Network) {
			networks = append(networks, f.Network)
		}
	}
	if im.Network != "" && len(networks) > 1 && slices.ContainsFunc(im.Paths, isDir) {
		return nil, fmt.Errorf("these are the logs of %d networks; leave out --network to match them by name, or import one network's at a time", len(networks))
	}
	destination := func(network, buffer string) storeRecords {
		return storeRecords{User: im.User, Network: cmp.Or(im.Network, network), OrOnlyNetwork: im.Network == "" && len(networks) == 1, Buffer: buffer}
	}
	for _, network := range networks {
		empty := destination(network, files[0].Buffer)
		stored, err := im.run.addRecords(ctx, empty)
		if err != nil {
			return nil, err
		}
		if !strings.EqualFold(stored.Network, empty.Network) {
			result.OnlyNetwork = stored.Network
		}
	}
	for _, f := range files {
		if err := im.importFile(ctx, f, destination(f.Network, f.Buffer), result); err != nil {
			return nil, err
		}
		result.bytesDone += f.size
	}
	return result, nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// findLogs returns the logs under Paths. A file that was named must be a log; other files in a folder are ignored.
func (im Import) findLogs() (files []logFile, ignored []string, err error) {
	for _, root := range im.Paths {
		if isDir(root) {
			root += string(filepath.Separator) // so that WalkDir follows a symlink
		}
		err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || path != root && !entry.Type().IsRegular() {
				return err
			}
			f := logFile{path: path}
			err = im.read(path, func(r *chatlog.Reader, file *os.File) (err error) {
				if !wire.IsWord(r.Buffer) {
					return errors.New("cannot tell which channel or nick this is a log of; name it with --buffer")
				}
				f.Origin = r.Origin
				f.size, err = file.Seek(0, io.SeekEnd)
				return err
			})
			switch {
			case err == nil:
				files = append(files, f)
			case errors.Is(err, chatlog.ErrEmpty):
			case path != root && errors.Is(err, chatlog.ErrUnknown):
				ignored = append(ignored, path+": "+err.Error())
			default:
				return fmt.Errorf("%s: %w", path, err)
			}
			return nil
		})
		if err != nil {
			return nil, ignored, err
		}
	}
	if len(files) == 0 {
		return nil, ignored, errors.New("found no chat log with anything in it; name a log file, or a folder of them")
	}
	return files, ignored, nil
}

func (im Import) read(path string, use func(*chatlog.Reader, *os.File) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	r, err := chatlog.NewReader(file, path, im.Zone)
	if err != nil {
		return err
	}
	r.Buffer = cmp.Or(im.Buffer, r.Buffer)
	return use(r, file)
}

func (im Import) importFile(ctx context.Context, f logFile, batch storeRecords, result *LogResult) error {
	return im.read(f.path, func(r *chatlog.Reader, file *os.File) error {
		flush := func() error {
			stored, err := im.run.addRecords(ctx, batch)
			if err := cmp.Or(ctx.Err(), err); err != nil {
				return err
			}
			result.Added += stored.Added
			result.Duplicates += len(batch.Records) - stored.Added
			batch.Records = batch.Records[:0]
			if im.Progress != nil {
				read, _ := file.Seek(0, io.SeekCurrent) // findLogs has shown that it can seek
				im.Progress(result.bytesDone+min(read, f.size), result.bytesTotal)
			}
			return nil
		}
		converter := newConverter(f.Buffer)
		for {
			switch record, err := converter.next(r); {
			case errors.Is(err, io.EOF):
				return flush()
			case errors.Is(err, chatlog.ErrSkipped):
				result.Skipped++
				result.FirstSkipped = cmp.Or(result.FirstSkipped, f.path+":"+strconv.Itoa(r.Line))
			case err != nil:
				return err
			default:
				batch.Records = append(batch.Records, record)
			}
			if len(batch.Records) == batchSize {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	})
}
