package engine

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/xdg-go/scram"
)

// A server chooses how much work SCRAM is. Too little would make the proof
// that we send easy to crack, and too much would stall the network.
const (
	minScramIterations = 4096
	maxScramIterations = 1_000_000
)

var errUnproven = errors.New("the server did not prove that it knows the password")

// An exchange is our side of one SASL login.
type exchange interface {
	respond(challenge string) (string, error)
	// verified reports whether the server has proved all that the mechanism asks of it.
	verified() bool
}

func newExchange(sasl *SASL) exchange {
	switch sasl.Mechanism {
	case External:
		return &singleStep{}
	case ScramSHA256:
		return &scramExchange{sasl: sasl, hash: scram.SHA256}
	case ScramSHA512:
		return &scramExchange{sasl: sasl, hash: scram.SHA512}
	default:
		return &singleStep{response: "\x00" + sasl.Username + "\x00" + sasl.Password}
	}
}

type singleStep struct {
	response string
	sent     bool
}

func (e *singleStep) respond(string) (string, error) {
	if e.sent {
		return "", errors.New("the server asked twice")
	}
	e.sent = true
	return e.response, nil
}

func (e *singleStep) verified() bool { return true }

type scramExchange struct {
	sasl         *SASL
	hash         scram.HashGeneratorFcn
	conversation *scram.ClientConversation
	steps        int
}

func (e *scramExchange) respond(challenge string) (string, error) {
	e.steps++
	switch e.steps {
	case 1:
		client, err := e.hash.NewClient(e.sasl.Username, e.sasl.Password, "")
		if err != nil {
			// The library's error quotes the password.
			return "", errors.New("the name or password holds a character that SCRAM does not allow")
		}
		e.conversation = client.WithMinIterations(minScramIterations).NewConversation()
	case 2:
		for field := range strings.SplitSeq(challenge, ",") {
			if count, ok := strings.CutPrefix(field, "i="); ok {
				if n, _ := strconv.Atoi(count); n > maxScramIterations {
					return "", fmt.Errorf("the server asks for more than %d rounds of hashing", maxScramIterations)
				}
			}
		}
	}
	response, err := e.conversation.Step(challenge)
	if err != nil && e.steps == 3 && !strings.HasPrefix(challenge, "e=") {
		err = errUnproven
	}
	return response, err
}

func (e *scramExchange) verified() bool { return e.conversation != nil && e.conversation.Valid() }
