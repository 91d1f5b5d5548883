package storage

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	bolt "go.etcd.io/bbolt"
)

// A backup's uploads follow its trailer, as a zip archive, so that its checksum does not cover them and
// damage to one costs only that one. The archive's comment ends the file: its offset in hex, and archiveMagic.
const (
	archiveMagic       = "sluiceup"
	archiveCommentSize = 16 + 8
)

// writeArchive writes the files of uploads, leaving out any that are missing. offset is where w is in the backup.
func writeArchive(w io.Writer, offset int64, files fs.FS, uploads []Upload) error {
	if len(uploads) == 0 {
		return nil
	}
	archive := zip.NewWriter(w)
	archive.SetOffset(offset)
	for _, up := range uploads {
		f, err := openUpload(files, up.ID)
		if err == nil {
			var entry io.Writer
			if entry, err = archive.CreateHeader(&zip.FileHeader{Name: up.ID, Modified: up.Created}); err == nil {
				_, err = io.Copy(entry, f)
			}
			_ = f.Close() // it was only read
		}
		// If it is w that has failed, Close says so again.
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.EIO) {
			return err
		}
	}
	return errors.Join(archive.SetComment(fmt.Sprintf("%016x%s", offset, archiveMagic)), archive.Close())
}

// splitBackup returns the size of a backup without its uploads, and their files.
func splitBackup(f *os.File, size int64) (int64, fs.FS) {
	comment := make([]byte, archiveCommentSize)
	_, readErr := f.ReadAt(comment, size-archiveCommentSize)
	digits, found := strings.CutSuffix(string(comment), archiveMagic)
	offset, err := strconv.ParseInt(digits, 16, 64)
	if readErr != nil || !found || err != nil || offset <= 0 || offset > size {
		return size, &zip.Reader{}
	}
	archive, err := zip.NewReader(f, size)
	if err != nil {
		return offset, &zip.Reader{}
	}
	return offset, archive
}

// findTrailer returns where the journal entries end in a backup that is cut short, so that what is left of its uploads is not taken for more.
func findTrailer(f *os.File, database, size int64) int64 {
	r := bufio.NewReader(io.NewSectionReader(f, database, size-database))
	start := binary.LittleEndian.AppendUint64(nil, uint64(database))
	for at := database; ; at++ {
		next, err := r.Peek(trailerSize)
		if err != nil {
			return size
		} else if bytes.HasPrefix(next, start) && bytes.HasSuffix(next, []byte(backupMagic)) {
			return at
		}
		_, _ = r.Discard(1) // it has been peeked at
	}
}

func uploadsIn(dir string) fs.FS { return os.DirFS(filepath.Join(dir, uploadsName)) }

func openUpload(files fs.FS, id string) (fs.File, error) {
	f, err := files.Open(id)
	if errors.Is(err, fs.ErrNotExist) {
		return files.Open(id + pendingSuffix)
	}
	return f, err
}

var errBadUpload = errors.New("its file is missing or damaged")

// copyUpload writes an upload's file to w. It returns errBadUpload if the file is not as its row says.
func copyUpload(w io.Writer, files fs.FS, up Upload) error {
	var size int64
	var sum uint32
	f, err := openUpload(files, up.ID)
	if err == nil {
		defer f.Close()
		size, sum, err = copyWithSum(w, io.LimitReader(f, up.Size+1))
	}
	errno, bySystem := errors.AsType[syscall.Errno](err)
	switch {
	case bySystem && errno != syscall.ENOENT && errno != syscall.EIO:
		return err
	case size != up.Size || sum != up.Sum:
		return errBadUpload
	default:
		return nil
	}
}

// readableUploads is listUploads for a database that may be damaged. A check finds any damaged page itself.
func readableUploads(tx *bolt.Tx) (uploads []Upload) {
	_ = catchFaults(func() error { uploads = listUploads(tx); return nil })
	return uploads
}

// checkUploads reports each file that is not as its row says, unless it has been removed since.
func (r *Report) checkUploads(files fs.FS, uploads []Upload, removed func(Upload) bool) {
	for _, up := range uploads {
		if err := copyUpload(io.Discard, files, up); err != nil && !removed(up) {
			r.Damage = append(r.Damage, Damage{Part: UploadPart, User: up.User, Records: 1, Detail: fmt.Sprintf("the upload %s (%q): %v", up.ID, up.Name, err)})
		}
	}
}

// copyUploads copies the sound files into the data folder dir, and returns the uploads whose files are not.
func copyUploads(dir string, files fs.FS, uploads []Upload) (lost []Upload, err error) {
	for _, up := range uploads {
		if copyUpload(io.Discard, uploadsIn(dir), up) == nil {
			continue // an earlier attempt has left it, or it was there before the database was lost
		}
		path := filepath.Join(dir, uploadsName, up.ID)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), ignoreMissing(os.Remove(path))); err != nil {
			return nil, err
		}
		err := WriteFile(path, func(f *os.File) error { return copyUpload(f, files, up) })
		if errors.Is(err, errBadUpload) {
			lost = append(lost, up)
		} else if err != nil {
			return nil, err
		}
	}
	return lost, nil
}

// repairUploads copies the files that s has rows for, and deletes the rows of those that are lost.
func repairUploads(s *Store, files fs.FS) error {
	u := NewUploads(s)
	uploads, err := u.Recover()
	if err != nil {
		return err
	}
	lost, err := copyUploads(s.dir, files, uploads)
	for _, up := range lost {
		err = errors.Join(err, u.table.Delete(up.User, up.ID))
	}
	return err
}
