// Package panics turns a panic into an error, so that it can end one connection and not the process.
package panics

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
)

// An Error is a panic that was recovered.
type Error struct {
	Value any
	Stack string
}

func (e *Error) Error() string { return fmt.Sprint("panic: ", e.Value) }

// New describes what recover has returned. Call it from the deferred function, while the stack still shows the cause.
func New(value any) *Error { return &Error{value, string(debug.Stack())} }

// Catch calls f, and returns an [*Error] if it panics.
func Catch(f func()) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = New(value)
		}
	}()
	f()
	return nil
}

// Is reports whether err comes from a panic.
func Is(err error) bool {
	_, ok := errors.AsType[*Error](err)
	return ok
}

// Log logs err, with its stack if it comes from a panic.
func Log(log *slog.Logger, message string, err error) {
	if p, ok := errors.AsType[*Error](err); ok {
		log = log.With("stack", p.Stack)
	}
	log.Error(message, "err", err)
}
