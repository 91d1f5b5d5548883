package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/sluice/internal/textio"
)

// A secret is a password that a command needs. It comes from standard input or
// a prompt, never from an argument, which other users of the machine can see.
// Messages to the service bot are private, so there it is a flag.
type secret struct {
	name, usage string
	// confirm makes the prompt ask twice.
	confirm   bool
	fromStdin bool
	// botValue holds the service bot's flag, and is nil on the command line.
	botValue *string
}

// stdinLines is shared so that several secrets can be read from successive lines.
var stdinLines = sync.OnceValue(func() *bufio.Scanner { return bufio.NewScanner(textio.Reader(os.Stdin)) })

func (s *secret) register(a *app, cmd *cobra.Command) {
	if a.bot != nil {
		s.botValue = cmd.Flags().String(s.name, "", s.usage)
		return
	}
	cmd.Flags().BoolVar(&s.fromStdin, s.name+"-stdin", false, "read "+s.usage+" from standard input (one line)")
}

func (s *secret) given(cmd *cobra.Command) bool { return s.fromStdin || cmd.Flags().Changed(s.name) }

func (s *secret) read(cmd *cobra.Command) (string, error) {
	switch {
	case s.botValue != nil && s.given(cmd):
		return *s.botValue, nil
	case s.botValue != nil:
		return "", fmt.Errorf("give %s with --%s", s.usage, s.name)
	case isTerminal(os.Stdin):
		return s.prompt(cmd)
	case !s.fromStdin:
		return "", fmt.Errorf("there is no terminal to ask for %s; pipe it in with --%s-stdin", s.usage, s.name)
	}
	lines := stdinLines()
	if !lines.Scan() {
		return "", fmt.Errorf("cannot read %s from standard input: %w", s.usage, cmp.Or(lines.Err(), io.EOF))
	}
	return lines.Text(), nil
}

func (s *secret) prompt(cmd *cobra.Command) (string, error) {
	first, err := ask(cmd, "Enter "+s.usage+": ")
	if err != nil || !s.confirm {
		return first, err
	}
	second, err := ask(cmd, "Enter it again: ")
	if err == nil && second != first {
		err = errors.New("the passwords differ; try again")
	}
	return first, err
}

// ask reads a line without showing it. In raw mode an interrupt arrives as
// input, so the terminal is always put back.
func ask(cmd *cobra.Command, prompt string) (string, error) {
	fd := int(os.Stdin.Fd())
	state, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	line, err := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, cmd.ErrOrStderr()}, "").ReadPassword(prompt)
	if errors.Is(err, io.EOF) {
		err = errors.New("cancelled")
	}
	return line, errors.Join(err, term.Restore(fd, state))
}
