package upload

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/sluice/internal/upload/geotag"
	"example.com/sluice/storage"
)

const (
	// maxFiles and maxSending are how many uploads one user may have, and have under way.
	maxFiles   = 10_000
	maxSending = 8
	// historyRoom is the free space that uploads leave on the disk.
	historyRoom = 256 << 20
	// spaceCheckEvery is how many bytes are written between two looks at the free space.
	spaceCheckEvery = 1 << 20
)

// A RefusedError is why a file was not taken, in words for its sender.
type RefusedError struct {
	// Status is the HTTP status code for it.
	Status int
	Reason string
	// Room is the size of the largest file that would have been taken, if the size was at fault.
	Room int64
}

func (r *RefusedError) Error() string { return r.Reason }

var errDiskFull = &RefusedError{Status: http.StatusInsufficientStorage, Reason: "the bouncer's disk is too full for this file"}

// FormatSize returns a number of bytes as people read it, such as "1.5 MiB".
func FormatSize(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

// A File is one to add.
type File struct {
	Name string
	Body io.Reader
	// Size is what Body is said to hold, or at most 0 if that is not known. It lets a file be refused before it is read.
	Size int64
	// Avatar says that it must be a picture, and does not expire.
	Avatar bool
}

// Add stores a file for a user. If it fails, nothing of the file is left. The error is a [*RefusedError] unless the fault is the bouncer's.
func (h *Host) Add(user string, file File) (storage.Upload, error) {
	r, err := h.begin(user)
	if err != nil {
		return storage.Upload{}, err
	}
	defer r.release()
	up := storage.Upload{ID: strings.ToLower(rand.Text()), User: user, Name: cleanName(file.Name), Avatar: file.Avatar}
	err = h.files.Write(&up, func(f *os.File) (err error) {
		if err := r.receive(f, file); err != nil {
			return err
		}
		if up.Type, err = clean(f); err == nil && file.Avatar && !isPicture(up.Type) {
			return &RefusedError{Status: http.StatusUnsupportedMediaType, Reason: "an avatar must be a JPEG, PNG, GIF, WebP or AVIF picture"}
		}
		return err
	})
	if err == nil {
		up.Created = time.Now().UTC()
		err = r.commit(up)
	}
	if err == nil {
		return up, nil
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		err = errDiskFull
	}
	return storage.Upload{}, errors.Join(err, h.files.Discard(up.ID))
}

// clean removes any location data from f, and returns its media type.
func clean(f *os.File) (mediaType string, err error) {
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	mediaType, err = geotag.Remove(f, info.Size())
	if errors.Is(err, geotag.ErrCannotClean) {
		return "", &RefusedError{Status: http.StatusUnprocessableEntity, Reason: err.Error() + "; save it as a JPEG, or put it in a zip file to share it as it is"}
	} else if err != nil || mediaType != "" {
		return mediaType, err
	}
	head, err := io.ReadAll(io.NewSectionReader(f, 0, 512))
	return http.DetectContentType(head), err
}

// A reservation is the part of a user's quota that an upload under way holds.
type reservation struct {
	host  *Host
	owner *owner
	bytes int64
	// quota is the user's when the upload began.
	quota int64
}

func (h *Host) begin(user string) (r *reservation, err error) {
	u, err := h.store.User(user)
	if err != nil {
		return nil, err
	}
	err = h.locked(func() error {
		o := h.owner(user)
		switch {
		case o.sending >= maxSending:
			return &RefusedError{Status: http.StatusTooManyRequests, Reason: fmt.Sprintf("%d uploads are under way already; wait for one to end", maxSending)}
		case len(o.ids)+o.sending >= maxFiles:
			return &RefusedError{Status: http.StatusRequestEntityTooLarge, Reason: fmt.Sprintf("you have %d uploads, which is the limit; remove some", maxFiles)}
		}
		o.sending++
		r = &reservation{host: h, owner: o, quota: h.QuotaOf(u)}
		return nil
	})
	return r, err
}

// grow makes r hold at least size bytes.
func (r *reservation) grow(size int64) error {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	limits := r.host.Limits()
	limits.Quota = r.quota
	switch left := max(limits.Quota-r.owner.stored-r.owner.reserved+r.bytes, 0); {
	case size <= r.bytes:
	case limits.Size > 0 && size > limits.Size:
		return &RefusedError{http.StatusRequestEntityTooLarge, "the file is larger than the limit of " + FormatSize(limits.Size), limits.Size}
	case limits.Quota > 0 && size > left:
		reason := fmt.Sprintf("the file is larger than the %s left of your quota of %s; remove some uploads", FormatSize(left), FormatSize(limits.Quota))
		return &RefusedError{http.StatusRequestEntityTooLarge, reason, left}
	default:
		r.owner.reserved += size - r.bytes
		r.bytes = size
	}
	return nil
}

func (r *reservation) release() {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	r.owner.sending--
	r.owner.reserved -= r.bytes
}

// receive copies a file to w, for as long as the quota and the disk allow.
func (r *reservation) receive(w io.Writer, file File) error {
	if err := r.grow(file.Size); err != nil {
		return err
	}
	buffer := make([]byte, 64<<10)
	var size, nextCheck int64
	for {
		if size >= nextCheck {
			free, err := r.host.freeSpace(r.host.files.Dir)
			if err != nil {
				return err
			} else if free-historyRoom < max(file.Size-size, spaceCheckEvery) {
				return errDiskFull
			}
			nextCheck = size + spaceCheckEvery
		}
		n, readErr := file.Body.Read(buffer)
		size += int64(n)
		if err := r.grow(size); err != nil {
			return err
		}
		if _, err := w.Write(buffer[:n]); err != nil {
			return err
		}
		switch {
		case readErr == nil:
		case readErr != io.EOF:
			return &RefusedError{Status: http.StatusBadRequest, Reason: "the file did not arrive whole: " + readErr.Error()}
		case size < file.Size:
			return &RefusedError{Status: http.StatusBadRequest, Reason: "the file did not arrive whole"}
		case size == 0:
			return &RefusedError{Status: http.StatusBadRequest, Reason: "the file is empty"}
		default:
			return nil
		}
	}
}

// commit turns r into a stored upload.
func (r *reservation) commit(up storage.Upload) error {
	h := r.host
	h.changing.Lock()
	defer h.changing.Unlock()
	if err := h.locked(func() error {
		if h.owners[up.User] != r.owner { // the name may be someone else's by now
			return &RefusedError{Status: http.StatusForbidden, Reason: "your user was removed or renamed"}
		}
		if u, _ := h.store.User(up.User); u.Disabled { // the commit fails for one who cannot be read
			return &RefusedError{Status: http.StatusForbidden, Reason: "your user is disabled"}
		}
		return nil
	}); err != nil {
		return err
	}
	if err := h.files.Commit(up); err != nil {
		return err
	}
	return h.locked(func() error {
		h.index(up)
		r.owner.reserved -= r.bytes
		r.bytes = 0
		return nil
	})
}

func freeSpace(dir string) (int64, error) {
	var fs syscall.Statfs_t
	err := syscall.Statfs(dir, &fs)
	return int64(fs.Bavail) * int64(fs.Bsize), err //nolint:unconvert // the types differ between systems
}
