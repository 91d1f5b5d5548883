package bouncer

import (
	"strings"
	"testing"
)

func TestLinesBeforeALoginAreBounded(t *testing.T) {
	play(t, func(s *scene) {
		s.run(strings.Repeat("A> PING x\nA< PONG ...\n", 200) + "A> PING x\nA< ERROR :You did not log in")
		s.attach("B", "").run(strings.Repeat("B> PING x\nB<< PONG ...\n", 201))
	})
}

func TestBytesBeforeALoginAreBounded(t *testing.T) {
	play(t, func(s *scene) {
		kibibyte := "A> PONG " + strings.Repeat("x", 1024-len("PONG \r\n")) + "\n"
		s.run(strings.Repeat(kibibyte, 31) + "A!\n" + kibibyte + "A< ERROR :You did not log in\nA.cut")
		s.attach("A", "").run(strings.Repeat(kibibyte, 33) + "A> PING x\nA<< PONG ...")
	})
}

func TestThirdFailedSASLLoginEndsTheConnection(t *testing.T) {
	play(t, func(s *scene) {
		s.run(strings.Repeat(plain("al", "guess")+"A< 904 ...\n", 3) + "A< ERROR :Too many failed logins")
	})
}

type idleConnection struct{}

func (idleConnection) Close(string) {}

func TestConnectionsOfAUserAreBounded(t *testing.T) {
	play(t, func(s *scene) {
		for range 511 {
			_, err := s.bouncer.LogInTrusted(idleConnection{}, "al")
			s.ok(err)
		}
		s.attach("B", "").run(plain("al", "pass:word") + "A< 904 ...too many connections\nB.cut\n" + plain("al", "pass:word") + "A<< 903 ...")
	})
}

func TestSubscriptionsAreBounded(t *testing.T) {
	for dialect, refusal := range map[string]string{"draft/metadata-2": "TOO_MANY_SUBS over", "draft/metadata-3": "LIMIT_REACHED over 64"} {
		play(t, func(s *scene) {
			s.register("", "").attach("A", dialect)
			for i := range 63 {
				s.runf("A> METADATA * SUB k%d\nA< 770 me k%[1]d", i)
			}
			s.runf(`
				A> METADATA * SUB last k0 over k1
				A< FAIL METADATA %s ...
				A< 770 me last k0
				A> METADATA * UNSUB k0
				A> METADATA * SUB over
				A<< 770 me over
			`, refusal)
		})
	}
}

func TestMonitoredNicksAreBounded(t *testing.T) {
	play(t, func(s *scene) {
		s.register("", "")
		for name := range strings.FieldsSeq("A B C D E") {
			s.attach(name, "")
			for i := range 200 {
				s.runf("%s> MONITOR + %[1]s%d", name, i)
			}
			s.runf("%s! 734 ...\n%[1]s> MONITOR + over\n%[1]s<< 734 me 200 over ...", name)
		}
		s.attach("F", "").run(`
			F> MONITOR + over
			F<< 734 me ... over ...
			A> MONITOR - A0
			F> MONITOR + over
			F> MONITOR L
			F<< 732 me over
		`)
	})
}
