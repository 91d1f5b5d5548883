package sojudb

import (
	"database/sql"
	"encoding/hex"
	"strings"
	"time"
)

// These types read a column as soju writes it, and as PostgreSQL prints it, for a database that was copied from there as CSV.

// A text scans into a string, and takes NULL for "".
type text struct{ to *string }

// Scan implements [sql.Scanner].
func (t text) Scan(value any) error {
	var s sql.NullString
	err := s.Scan(value)
	*t.to = s.String
	return err
}

// A blob scans into bytes.
type blob struct{ to *[]byte }

// Scan implements [sql.Scanner].
func (b blob) Scan(value any) error {
	var s string
	err := text{&s}.Scan(value)
	if digits, printed := strings.CutPrefix(s, `\x`); printed {
		*b.to, err = hex.DecodeString(digits)
	} else {
		*b.to = []byte(s)
	}
	return err
}

// parseTime returns the zero time for anything else than a time.
func parseTime(s string) time.Time {
	for _, layout := range [...]string{time.RFC3339Nano, "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05Z07:00"} {
		if t, err := time.Parse(layout, s); err == nil {
			return t
		}
	}
	return time.Time{}
}
