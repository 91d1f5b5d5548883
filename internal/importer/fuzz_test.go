package importer

import (
	"compress/gzip"
	"database/sql"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/bouncer"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// FuzzSoju puts any value in one column of soju's database. Whether or not the import fails, what it has stored must be sound.
func FuzzSoju(f *testing.F) {
	packed := must(os.Open("../../tests/testdata/soju.db.gz"))
	defer packed.Close()
	fixture := must(io.ReadAll(must(gzip.NewReader(packed))))
	seeds := [][2]string{
		{"User.username", "Al ice"}, {"User.password", "$2a$10$x"}, {"Network.name", "../x"}, {"Network.addr", "irc+insecure://[::1]:6667"},
		{"Network.nick", "a b"}, {"Network.connect_commands", "PRIVMSG NickServ :IDENTIFY x\r\nMODE me +x"}, {"Network.sasl_mechanism", "EXTERNAL"},
		{"Network.sasl_external_cert", `\x3082`}, {"Network.certfp", "sha-256:00"}, {"Channel.name", "#a,#b"}, {"Channel.key", "a key"},
		{"Channel.detach_after", "-1"}, {"MessageTarget.target", "#{a}"}, {"ReadReceipt.timestamp", "2027-01-04 10:00:00+01"},
		{"Message.raw", "@msgid=a;time=x :bo!u@h PRIVMSG #go :hi"}, {"Message.time", "9999-12-31T23:59:59.999Z"},
	}
	for i, seed := range seeds {
		f.Add(uint8(i), seed[1])
	}
	f.Fuzz(func(t *testing.T, which uint8, value string) {
		path := filepath.Join(t.TempDir(), "main.db")
		if err := os.WriteFile(path, fixture, 0o600); err != nil {
			t.Fatal(err)
		}
		db := must(sql.Open("sqlite", path))
		table, column, _ := strings.Cut(seeds[int(which)%len(seeds)][0], ".")
		must(db.ExecContext(t.Context(), "UPDATE OR IGNORE "+table+" SET "+column+" = ?", value))
		_ = db.Close()

		b := must(bouncer.Open(t.TempDir(), "test", slog.New(slog.DiscardHandler))) // it is not started, so it dials nothing
		defer b.Close()
		_, importErr := Import{Paths: []string{path}, Zone: time.UTC}.Run(t.Context(), admin.InProcess(admin.Env{Bouncer: b, Caller: accounts.Local}))
		if report := must(b.Check()); len(report.Damage) > 0 {
			t.Errorf("after %v, the check gives %v", importErr, report)
		}
		for _, n := range must(b.Networks.Statuses("")) {
			if n.Error != "" {
				t.Errorf("%s cannot start: %s", n.Network, n.Error)
			}
		}
	})
}
