package importer

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"example.com/sluice/internal/importer/chatlog"
	"example.com/sluice/wire"
)

var (
	errNotAFile = errors.New("it is a link or a special file; to follow a link, name it in the command")
	errNoBuffer = errors.New("cannot tell which channel or nick this is a log of; import it alone, with --buffer")
)

// A logRoot is a file, or a folder to search for logs.
type logRoot struct {
	path string
	// znc is the ZNC data folder that it is in, or nil.
	znc *zncFolder
}

func (im Import) logRoots() (roots []logRoot, err error) {
	for _, path := range im.Paths {
		if isZNCFolder(path) {
			folder, err := im.readZNCFolder(path, true)
			if err != nil {
				return nil, err
			}
			for _, logs := range zncLogFolders(path) {
				roots = append(roots, logRoot{logs, folder})
			}
			continue
		}
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
		root := logRoot{path: path}
		if dir := zncFolderAbove(path); dir != "" && !im.hasZone() {
			if root.znc, err = im.readZNCFolder(dir, false); err != nil {
				return nil, fmt.Errorf("cannot tell the logs' time zone, so give --tz: %w", err)
			}
		}
		roots = append(roots, root)
	}
	return roots, nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// A logFile is a chat log that is open.
type logFile struct {
	*chatlog.Reader
	root logRoot
	path string
	file *os.File
	size int64
}

// wasNamed reports whether the command named f itself, and not a folder that holds it.
func (f logFile) wasNamed() bool { return f.path == f.root.path }

// eachLog calls visit for each file under roots, with the reason if it cannot be read as a log. It keeps no list of them.
func (im Import) eachLog(ctx context.Context, roots []logRoot, visit func(f logFile, unfit error) error) error {
	for _, root := range roots {
		start := root.path
		if isDir(start) {
			start += string(filepath.Separator) // so that WalkDir follows a symlink
		}
		err := filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
			switch f := (logFile{root: root, path: path}); {
			case ctx.Err() != nil:
				return ctx.Err()
			case err != nil:
				return visit(f, withoutPath(err))
			case entry.IsDir() && entry.Name() == ".git":
				return cmp.Or(visit(f, errors.New("it is Git's own folder")), fs.SkipDir)
			case entry.IsDir(), entry.Name() == ".registry": // a ZNC module's settings
				return nil
			case !entry.Type().IsRegular() && !f.wasNamed():
				return visit(f, errNotAFile)
			default:
				return im.openLog(f, visit)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func withoutPath(err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}

func (im Import) openLog(f logFile, visit func(logFile, error) error) (err error) {
	if f.file, err = os.Open(f.path); err != nil {
		return visit(f, withoutPath(err))
	}
	defer f.file.Close()
	// A log is read twice, so a pipe is refused here.
	if f.size, err = f.file.Seek(0, io.SeekEnd); err == nil {
		_, err = f.file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return visit(f, withoutPath(err))
	}
	text, err := decompress(f.file)
	if err != nil {
		return visit(f, err)
	}
	defer text.Close()
	if f.Reader, err = chatlog.NewReader(text, f.path, im.Zone); err != nil {
		return visit(f, withoutPath(err))
	}
	if f.Buffer = cmp.Or(im.Buffer, f.Buffer); !wire.IsWord(f.Buffer) {
		return visit(f, errNoBuffer)
	}
	return visit(f, f.root.znc.identify(f.Reader))
}

// decompress reads what WeeChat's rotation and logrotate make of old logs.
func decompress(file *os.File) (io.ReadCloser, error) {
	switch filepath.Ext(file.Name()) {
	case ".gz":
		return gzip.NewReader(file)
	case ".zst":
		const maxWindow = 128 << 20 // what the zstd program accepts unasked
		decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	default:
		return io.NopCloser(file), nil
	}
}
