package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/internal/importer/chatlog"
)

const (
	// batchSize is the most records in one [storeRecords] command.
	batchSize = 2000
	// maxKinds bounds the kinds of skipped line that are counted apart.
	maxKinds = 5000
)

// A LogResult counts what importing chat logs did.
type LogResult struct {
	Files, PassedOver int
	// Zones are those that local times were read in.
	Zones []UserZone
	// Added and Duplicates count messages and events. Skipped counts lines that were neither.
	Added, Duplicates, Skipped int
	// SkippedKinds has the commonest first.
	SkippedKinds []SkippedKind
	// OnlyNetworks lists those that took logs which name another network or none, being their user's only one.
	OnlyNetworks []string
}

// A UserZone is a time zone, and whose logs it was used for. User is empty unless a znc.conf chose the user.
type UserZone struct {
	User string
	Zone *time.Location
}

// A SkippedKind counts skipped lines that are alike.
type SkippedKind struct {
	// Description follows "lines", and First is "path:number".
	Description, First string
	Count              int
}

// hasZone reports whether the zone was given, and is not just this machine's.
func (im Import) hasZone() bool { return im.Zone != time.Local }

// A logImport is the import of chat logs in progress.
type logImport struct {
	Import
	routes routes

	result                LogResult
	skipped               map[string]*SkippedKind
	bytesDone, bytesTotal int64
}

// importLogs finds where each file goes before it stores anything. It returns nil if a ZNC folder has no logs.
func (im Import) importLogs(ctx context.Context) (*LogResult, error) {
	roots, err := im.logRoots()
	if err != nil || len(roots) == 0 {
		return nil, err
	}
	l := logImport{Import: im, routes: routes{}, skipped: map[string]*SkippedKind{}}
	if err := l.plan(ctx, roots); err != nil {
		return nil, err
	}
	err = im.eachLog(ctx, roots, func(f logFile, unfit error) error {
		defer l.advance(f)
		if unfit == nil {
			return l.importFile(ctx, f)
		}
		l.passOver(f, unfit)
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case l.result.Files == 0 && !roots[0].znc.isWhole():
		return nil, errors.New("found no chat log with anything in it; name a log file, or a folder of them")
	}
	for _, kind := range l.skipped {
		l.result.SkippedKinds = append(l.result.SkippedKinds, *kind)
	}
	slices.SortFunc(l.result.SkippedKinds, func(a, b SkippedKind) int {
		return cmp.Or(b.Count-a.Count, strings.Compare(a.Description, b.Description))
	})
	return &l.result, nil
}

// plan fails if a file that the command named cannot be imported, or if none of the logs has a network to go to.
func (l *logImport) plan(ctx context.Context, roots []logRoot) error {
	owners := owners{}
	err := l.eachLog(ctx, roots, func(f logFile, unfit error) error {
		l.bytesTotal += f.size
		switch {
		case unfit == nil:
			l.routes.add(f)
			return owners.add(f)
		case f.wasNamed() && !errors.Is(unfit, chatlog.ErrEmpty):
			return fmt.Errorf("%s: %w", f.path, unfit)
		}
		return nil
	})
	if err == nil {
		l.result.OnlyNetworks, err = l.routes.resolve(ctx, l.Import)
	}
	return err
}

// owners holds the bouncer user whose logs each folder has, so that one person is not given another's.
type owners map[logRoot]string

func (o owners) add(f logFile) error {
	if f.root.znc.isWhole() || f.User == "" {
		return nil
	}
	if o[f.root] = cmp.Or(o[f.root], f.User); o[f.root] != f.User {
		return fmt.Errorf("%s holds the logs of both %s and %s; import one user's folder at a time", f.root.path, o[f.root], f.User)
	}
	return nil
}

func (l *logImport) passOver(f logFile, reason error) {
	l.result.PassedOver++
	if l.PassOver != nil {
		l.PassOver(f.path, reason)
	}
}

func (l *logImport) advance(f logFile) {
	l.bytesDone += f.size
	l.showProgress(0)
}

func (l *logImport) showProgress(inFile int64) {
	if l.Progress != nil {
		l.Progress(min(l.bytesDone+inFile, l.bytesTotal), l.bytesTotal) // a log may have grown
	}
}

func (l *logImport) importFile(ctx context.Context, f logFile) error {
	batch, err := l.routes.destination(f)
	if err != nil {
		l.passOver(f, err)
		return nil
	}
	l.result.Files++
	if zone := (UserZone{sourceOf(f).user, f.Zone}); !slices.Contains(l.result.Zones, zone) {
		l.result.Zones = append(l.result.Zones, zone)
	}
	for converter := newConverter(f.Buffer); ; {
		switch record, err := converter.next(f.Reader); {
		case errors.Is(err, io.EOF):
			return l.flush(ctx, f, &batch)
		case errors.Is(err, chatlog.ErrSkipped):
			l.skip(f, err)
		case err != nil:
			l.passOver(f, fmt.Errorf("from line %d on: %w", f.Line, withoutPath(err)))
			return l.flush(ctx, f, &batch)
		default:
			batch.Records = append(batch.Records, record)
		}
		if len(batch.Records) == batchSize {
			if err := l.flush(ctx, f, &batch); err != nil {
				return err
			}
		}
	}
}

func (l *logImport) flush(ctx context.Context, f logFile, batch *storeRecords) error {
	stored, err := l.run.addRecords(ctx, *batch)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	l.result.Added += stored.Added
	l.result.Duplicates += len(batch.Records) - stored.Added
	batch.Records = batch.Records[:0]
	read, _ := f.file.Seek(0, io.SeekCurrent) // openLog has shown that it can seek
	l.showProgress(min(read, f.size))
	return nil
}

func (l *logImport) skip(f logFile, err error) {
	l.result.Skipped++
	description := chatlog.SkipError("that IRC cannot carry")
	errors.As(err, &description)
	kind := l.skipped[string(description)]
	if kind == nil {
		if len(l.skipped) == maxKinds {
			return
		}
		kind = &SkippedKind{Description: string(description), First: f.path + ":" + strconv.Itoa(f.Line)}
		l.skipped[kind.Description] = kind
	}
	kind.Count++
}
