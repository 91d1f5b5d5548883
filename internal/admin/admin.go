// Package admin holds the commands that read and change a bouncer's data, and
// runs them in whichever process has the data folder open.
package admin

import (
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/printable"
)

// A Command is one administrative request. Its exported fields travel over
// the control socket.
type Command interface {
	Run(ctx context.Context, env Env) error
}

// Env is what a command runs against.
type Env struct {
	Bouncer *bouncer.Bouncer
	Caller  bouncer.Caller
	// Out takes the result.
	Out io.Writer
}

func init() {
	for _, c := range []Command{
		AddUser{}, ListUsers{}, SetPassword{}, RemoveUser{}, SetRole{}, SetCertificate{},
		AddNetwork{}, SetNetwork{}, ListNetworks{}, RemoveNetwork{}, Status{},
		ListChannels{}, JoinChannel{}, PartChannel{}, DetachChannel{},
		ListNotices{}, DismissNotice{}, ListQueue{}, ClearQueue{}, Profile{},
		Search{}, Export{}, importBatch{}, importZNC{}, attach{}, resolveUser{}, Backup{}, Compact{},
	} {
		gob.Register(c)
	}
}

func (env Env) printf(format string, args ...any) error {
	_, err := fmt.Fprintf(env.Out, format+"\n", args...)
	return err
}

// report returns err, or if there is none prints what was done.
func (env Env) report(err error, format string, args ...any) error {
	if err != nil {
		return err
	}
	return env.printf(format, args...)
}

// count returns "1 file" or "2 files".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// table prints rows in aligned columns.
func (env Env) table(rows [][]string) error {
	w := tabwriter.NewWriter(env.Out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = printable.Escape(cell)
		}
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	return w.Flush()
}
