// Package scripting connects a shell's pipes to a running bouncer, for "sluice send" and "sluice watch".
package scripting

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/textio"
)

// maxLine bounds a line of input. The bouncer splits a long one into messages.
const maxLine = 64 << 10

// Send says each line of input that is not blank, as soon as it is read, with the target and options of c.
// It stops at the first that the server does not confirm.
func Send(ctx context.Context, dir string, c admin.Send, input io.Reader) error {
	r, err := admin.Connect(ctx, dir)
	if err != nil {
		return err
	}
	defer r.Close()
	lines, number, sent := bufio.NewScanner(textio.Reader(input)), 0, 0
	lines.Buffer(nil, maxLine)
	failed := func(err error) error {
		if sent > 0 {
			return fmt.Errorf("line %d, after %s had been sent: %w", number, textio.Count(sent, "line"), err)
		}
		return err
	}
	for lines.Scan() {
		number++
		if c.Text = lines.Text(); strings.TrimSpace(c.Text) == "" {
			continue
		}
		for more := true; more; more = c.Pending != 0 {
			result, err := admin.Run(ctx, r, c)
			if err != nil {
				return failed(err)
			}
			c.Pending = result.Pending
		}
		sent++
	}
	number++
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return failed(fmt.Errorf("a line may have up to %d KiB", maxLine>>10))
	case err != nil:
		return failed(err)
	case sent == 0:
		return errors.New("there is no text to send")
	default:
		return nil
	}
}
