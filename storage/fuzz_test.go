package storage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// FuzzDamage overwrites bytes of a page or of the journal. Open must return, and a repair must leave a sound folder.
func FuzzDamage(f *testing.F) {
	m := newDamageModel(f)
	f.Add(false, uint8(3), uint16(12), []byte{0xff, 0xff, 0xff, 0x7f})
	f.Add(false, uint8(9), uint16(24), []byte{2})
	f.Add(false, uint8(9), uint16(10), []byte{0x30, 0x30, 0x30})
	f.Add(true, uint8(0), uint16(300), []byte{0, 0})
	f.Fuzz(func(t *testing.T, inJournal bool, page uint8, offset uint16, patch []byte) {
		dir, size := m.copy(t), os.Getpagesize()
		path := filepath.Join(dir, fileName)
		if inJournal {
			path = slices.Max(must(filepath.Glob(filepath.Join(dir, journalPrefix+"*"))))
		}
		changeFile(t, path, func(file []byte) []byte {
			copy(file[(int(page)*size+int(offset)%size)%len(bytes.TrimRight(file, "\x00")):], patch)
			return file
		})
		if found, err := Repair(dir, dir+"-repaired"); err == nil {
			s := open(t, dir+"-repaired")
			m.compare(t, s)
			ok(t, s.Close())
		} else if len(found.Damage) == 0 && !strings.Contains(err.Error(), "upgrade sluice") {
			t.Errorf("the repair names no damage, and fails with %v", err)
		}
		if s, err := Open(dir, func(error) {}); err == nil {
			_ = s.Close() // its checkpoint may meet the damage
		} else if inJournal {
			t.Errorf("a damaged journal stops the start: %v", err)
		}
	})
}

// FuzzRestoreUser damages a user's backup behind a right checksum. The store that reads it must stay sound.
func FuzzRestoreUser(f *testing.F) {
	from, id := withNetwork(f, f.TempDir())
	appendLines(must(from.Log(id)), "#go", 0, 300)
	from.Checkpoint()
	appendLines(must(from.Log(id)), "#go", 300, 303)
	var whole bytes.Buffer
	ok(f, errors.Join(from.BackupUser("al", &whole), from.Close()))
	f.Add(uint8(0), uint16(0), []byte{})
	f.Add(uint8(4), uint16(12), []byte{0xff, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, page uint8, offset uint16, patch []byte) {
		backup, size := slices.Clone(whole.Bytes()), os.Getpagesize()
		summed := backup[:len(backup)-checksumAndMagicSize]
		copy(summed[(int(page)%(len(summed)/size+1)*size+int(offset)%size)%len(summed):], patch)
		binary.LittleEndian.PutUint32(backup[len(summed):], crc32.Checksum(summed, castagnoli))
		s := open(t, t.TempDir())
		defer s.Close()
		in, err := s.ReadUser("al", bytes.NewReader(backup))
		if err == nil {
			if err = in.Stage(); err == nil {
				_, err = in.Commit()
			}
			_ = in.Close() // its checkpoint may meet the damage
		}
		if users := must(s.Users()); (len(users) == 1) != (err == nil) || err != nil && bytes.Equal(backup, whole.Bytes()) {
			t.Errorf("the store has %d users, and the error is %v", len(users), err)
		}
		if left := must(filepath.Glob(filepath.Join(s.dir, scratchPrefix+"*"))); len(left) > 0 {
			t.Errorf("%q is left", left)
		}
		if hazards := findHazards(filepath.Join(s.dir, fileName), wholeFile); hazards.Read != nil || hazards.Write != nil {
			t.Errorf("the damage has spread: %+v", hazards)
		}
	})
}
