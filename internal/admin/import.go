package admin

import (
	"bytes"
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
	"example.com/sluice/internal/textio"
	"example.com/sluice/wire"
)

// importBatchSize is how many records travel to the store at a time.
const importBatchSize = 2000

// An Import puts other programs' chat logs into history, and takes users and networks from a znc.conf. The files are read by
// this process, which may see what a running bouncer cannot.
type Import struct {
	// Paths are files, or folders to search.
	Paths []string
	// Network and Buffer are needed only where the logs' paths do not show them.
	User, Network, Buffer string
	// Zone is that of the logs' local times.
	Zone *time.Location
	// Progress, if set, is told how many bytes of all have been read.
	Progress func(done, total int64)
}

// A logFile is a chat log that has been recognised.
type logFile struct {
	path string
	size int64
	chatlog.Origin
}

// importTally counts what an import has done.
type importTally struct {
	added, known, skipped int
	firstSkipped          string
	network               string // that took the last batch
	done, total           int64
}

// Run imports, and prints what it did to out and what it passed over to notes.
func (im Import) Run(ctx context.Context, s *Session, out, notes io.Writer) error {
	var logs []string
	for _, path := range im.Paths {
		if !isZNCConfig(path) {
			logs = append(logs, path)
		} else if err := im.importConfig(ctx, s, path, out); err != nil {
			return err
		}
	}
	if len(logs) == 0 {
		return nil
	}
	im.Paths = logs
	return im.importLogs(ctx, s, out, notes)
}

// importLogs checks every file before it stores anything.
func (im Import) importLogs(ctx context.Context, s *Session, out, notes io.Writer) error {
	files, err := im.survey(notes)
	if err != nil {
		return err
	}
	var tally importTally
	sources := map[string]bool{}
	for _, f := range files {
		tally.total += f.size
		sources[f.Network] = true
	}
	// A lone source goes to a lone network, whatever each is called.
	target := func(f logFile) importBatch {
		return importBatch{User: im.User, Network: cmp.Or(im.Network, f.Network), Lone: im.Network == "" && len(sources) == 1, Buffer: f.Buffer}
	}
	if im.Network != "" && len(sources) > 1 && slices.ContainsFunc(im.Paths, isDir) {
		return fmt.Errorf("these are the logs of %d networks; leave out --network to match them by name, or import one network's at a time", len(sources))
	}
	// An empty batch fails if its network is missing.
	checked := map[string]bool{}
	for _, f := range files {
		if checked[f.Network] {
			continue
		}
		checked[f.Network] = true
		if err := s.Run(ctx, target(f), io.Discard); err != nil {
			return err
		}
	}
	for _, f := range files {
		if err := im.importFile(ctx, s, f, target(f), &tally); err != nil {
			return err
		}
		tally.done += f.size
	}
	if first := target(files[0]); first.Lone && !strings.EqualFold(first.Network, tally.network) {
		fmt.Fprintf(notes, "These went to %s, the only network.\n", tally.network)
	}
	return tally.print(out, len(files), im.Zone)
}

func (t *importTally) print(out io.Writer, files int, zone *time.Location) error {
	where := zone.String()
	if zone == time.Local {
		where = "this machine's zone"
	}
	fmt.Fprintf(out, "Imported %d messages and events from %s, with local times in %s; %d were already there.\n", t.added, textio.Count(files, "file"), where, t.known)
	fmt.Fprintf(out, "Skipped %s of another kind", textio.Count(t.skipped, "line"))
	if t.skipped > 0 {
		fmt.Fprintf(out, ", the first at %s", textio.Escape(t.firstSkipped))
	}
	_, err := fmt.Fprintln(out, ".")
	return err
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// survey finds the logs. A file that was named must be one; others in a folder are passed over.
func (im Import) survey(notes io.Writer) (files []logFile, err error) {
	for _, root := range im.Paths {
		if isDir(root) {
			root += string(filepath.Separator) // which follows a link
		}
		err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || path != root && !entry.Type().IsRegular() {
				return err
			}
			f := logFile{path: path}
			err = im.read(path, func(r *chatlog.Reader, file *os.File) (err error) {
				if !wire.IsWord(r.Buffer) {
					return errors.New("nothing shows which channel or person it is a log of; name that with --buffer")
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
				fmt.Fprintf(notes, "Passed over %s: %v\n", textio.Escape(path), err)
			default:
				return fmt.Errorf("%s: %w", path, err)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, errors.New("found no chat log with anything in it")
	}
	return files, nil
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

func (im Import) importFile(ctx context.Context, s *Session, f logFile, batch importBatch, tally *importTally) error {
	return im.read(f.path, func(r *chatlog.Reader, file *os.File) error {
		flush := func() error {
			if err := cmp.Or(ctx.Err(), tally.store(ctx, s, batch)); err != nil {
				return err
			}
			batch.Records = batch.Records[:0]
			if im.Progress != nil {
				read, _ := file.Seek(0, io.SeekCurrent) // the survey has shown that it can seek
				im.Progress(tally.done+min(read, f.size), tally.total)
			}
			return nil
		}
		converter := newConverter(f.Buffer)
		for {
			switch record, err := converter.next(r); {
			case errors.Is(err, io.EOF):
				return flush()
			case errors.Is(err, chatlog.ErrSkipped):
				tally.skipped++
				tally.firstSkipped = cmp.Or(tally.firstSkipped, f.path+":"+strconv.Itoa(r.Line))
			case err != nil:
				return err
			default:
				batch.Records = append(batch.Records, record)
			}
			if len(batch.Records) == importBatchSize {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	})
}

func (t *importTally) store(ctx context.Context, s *Session, batch importBatch) error {
	var result bytes.Buffer
	if err := s.Run(ctx, batch, &result); err != nil {
		return err
	}
	var added int
	_, err := fmt.Fscan(&result, &added, &t.network)
	t.added, t.known = t.added+added, t.known+len(batch.Records)-added
	return err
}
