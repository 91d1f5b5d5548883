package bouncer

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// write sends bytes that need not be a line, without waiting for them to be read.
func (p *peer) write(text string) {
	go func() { _, _ = p.conn.Write([]byte(text)) }()
	synctest.Wait()
}

// repeat has p send text every few seconds for a quarter of an hour.
func (p *peer) repeat(text string) {
	for range 180 {
		p.write(text)
		time.Sleep(5 * time.Second)
	}
}

const noise = "\x00\xff\r\n:\r\n@\r\n@a=;; : :\r\nBATCH\r\nBATCH -no\r\n353\r\n:x 352 me\r\nMODE #go +ooo\r\nMETADATA\r\n:a NICK\r\nCAP\r\nPRIVMSG\r\n"

var faults = map[string]func(*peer){
	"hangs":          func(*peer) {},
	"trickles":       func(p *peer) { p.repeat("x") },
	"drops mid-line": func(p *peer) { p.write("PRIVMSG #go :hal"); _ = p.conn.Close() },
	"drops mid-batch": func(p *peer) {
		p.write("BATCH +b chathistory #go\r\n@batch=b :bo!u@h PRIVMSG #go :x\r\n")
		_ = p.conn.Close()
	},
	"never ends":     func(p *peer) { p.repeat(":irc.test 352 me #x u h s bo H :0 Bo\r\n:irc.test 322 me #x 1 :topic\r\n") },
	"opens batches":  func(p *peer) { p.write(strings.Repeat("BATCH +b netsplit\r\n@batch=b BATCH +c netsplit\r\n", 1000)) },
	"sends nonsense": func(p *peer) { p.write(noise + strings.Repeat("x", 1<<20) + "\r\n" + noise) },
}

func TestFaultyUpstreamLeavesNoRequestStuck(t *testing.T) {
	for name, fault := range faults {
		for command, end := range map[string]string{"WHO #x": "315", "LIST": "323"} {
			t.Run(name+" "+command, func(t *testing.T) {
				play(t, func(s *scene) {
					s.ok(s.bouncer.Accounts.AddUser("bo", "pw", false))
					s.inChannel(stateCaps).attach("A", "").run("B> PASS bo:pw\nB> NICK x\nB> USER x 0 * :x\nskip\nA> " + command)
					s.setDown(true)
					fault(s.upstream())
					s.runf("wait 11m\nA<< %s me ...\nA> PING a\nA<< PONG ...\nB> PING b\nB< PONG ...\nB!", end)
				})
			})
		}
	}
}

func TestFaultyDeviceDisturbsNoOther(t *testing.T) {
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			play(t, func(s *scene) {
				s.inChannel(stateCaps, "bo").attach("A", "").attach("B", "").run("A.stall")
				done := make(chan struct{})
				go func() { // the upstream stays alive meanwhile
					for ticker := time.NewTicker(20 * time.Second); ; {
						select {
						case <-done:
							return
						case <-ticker.C:
							_, _ = s.upstream().conn.Write([]byte("PING alive\r\n"))
						}
					}
				}()
				fault(s.peer("A"))
				close(done)
				s.run("<- :bo!u@h PRIVMSG #go :still here\nwait 5s\nB<< :bo!u@h PRIVMSG #go :still here")
			})
		})
	}
}

func TestUnreadableLinesAreToldOncePerConnection(t *testing.T) {
	play(t, func(s *scene) {
		long := "<- :bo!u@h PRIVMSG #go :" + strings.Repeat("x", 20<<10)
		s.inChannel(stateCaps).run(long).run(long).wantTold("so Sluice skipped it", 1)
		s.run("cut\nwait 10s").inChannel(stateCaps).run(long).wantTold("so Sluice skipped it", 2)
	})
}
