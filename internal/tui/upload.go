package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"example.com/sluice/internal/chat"
	"example.com/sluice/internal/tui/readline"
	"example.com/sluice/metadata"
)

// uploadFile adds the file's link to what is being typed in b, so that the user decides whether and with what words it is sent.
func uploadFile(u *ui, b *chat.Buffer, path string) error {
	return startUpload(u, b, path, false, func(link string) {
		if b != u.chat.Current {
			b.Draft, u.status = withWord(b.Draft, link), "The link is in your draft in "+b.Title()
			return
		}
		u.editor.Replace(withWord(u.editor.String(), link))
	})
}

func withWord(text, word string) string {
	if text == "" || strings.HasSuffix(text, " ") {
		return text + word
	}
	return text + " " + word
}

// setAvatar takes a URL, a file to upload, or nothing to remove the avatar.
func setAvatar(u *ui, b *chat.Buffer, value string) error {
	set := setsKey(metadata.Avatar, "avatar")
	if value == "" || strings.Contains(value, "://") {
		return set(u, b, value)
	}
	if !b.Network.Profiles.Supported() {
		return metadata.ErrUnsupported
	}
	return startUpload(u, b, value, true, func(link string) { u.report(set(u, b, link)) })
}

func startUpload(u *ui, b *chat.Buffer, path string, avatar bool, use func(link string)) error {
	// A terminal quotes the path of a file that is dropped on it.
	if len(path) > 2 && path[0] == path[len(path)-1] && strings.ContainsAny(path[:1], `'"`) {
		path = path[1 : len(path)-1]
	}
	return u.chat.Uploads.Start(b.Network, expandHome(path), avatar, func(link string, err error) {
		if err != nil {
			b.ShowError(fmt.Sprintf("Cannot upload %s: %v", filepath.Base(path), err))
		} else {
			use(link)
		}
	})
}

func cancelSending(u *ui) {
	u.chat.Current.Outbox.Cancel()
	for _, running := range u.chat.Uploads.Running {
		running.Cancel()
	}
}

func uploadNote(running []*chat.Upload) string {
	note := fmt.Sprintf("Uploading %s: %d%%", shorten(running[0].Name, 24), running[0].Percent)
	if len(running) > 1 {
		note += fmt.Sprintf(", and %d more", len(running)-1)
	}
	return note
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

// pathIn returns the argument of a command that takes a file.
func pathIn(input string) (path string, ok bool) {
	name, path, found := strings.Cut(input, " ")
	return strings.TrimLeft(path, " "), found && (strings.EqualFold(name, "/upload") || strings.EqualFold(name, "/avatar"))
}

// pathsFor returns the files that a path could begin. Each replaces only word, the part after the path's last space.
func pathsFor(path, word string) (found []readline.Candidate) {
	before, atEnd := strings.CutSuffix(path, word)
	if !atEnd {
		return nil
	} else if path == "~" {
		return []readline.Candidate{{Text: "~/", Label: "~/"}}
	}
	dir, start := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Clean(expandHome(dir))) // a folder that cannot be read has nothing to offer
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || start == "" && name[0] == '.' || strings.ContainsFunc(name, unicode.IsControl) {
			continue
		}
		if entry.IsDir() {
			name += "/"
		}
		found = append(found, readline.Candidate{Text: (dir + name)[len(before):], Label: name})
	}
	return found
}
