package bouncer

import (
	"testing"

	"example.com/sluice/storage"
)

func TestNoUserReachesAnothersData(t *testing.T) {
	play(t, func(s *scene) {
		const caps = "draft/chathistory draft/read-marker draft/metadata-2 soju.im/search soju.im/bouncer-networks"
		s.inChannel(legacyCaps, "bo").attach("A", caps).runf(`
			<- @%s
			<- :irc.test METADATA bo avatar * :secret
			A> METADATA * SUB soju.im/pinned soju.im/blocked
			A> METADATA #go SET soju.im/pinned 1
			A> MARKREAD #go timestamp=%s
			skip
		`, said("secret", 1), second(1))
		s.peers["U"] = s.peer("") // al's upstream
		s.ok(s.bouncer.Accounts.AddUser("eve", "hers", false))

		for login, refusal := range map[string]string{
			"E> PASS eve/net:hers":                  `ERROR :You have no network "net"...`,
			"E> PASS al/net:hers":                   "464 ...",
			"E> PASS eve:hers":                      "NOTICE x :Add a network...", // USER names al's
			"E> PASS eve:hers\nE> BOUNCER BIND 1":   "FAIL BOUNCER INVALID_NETID BIND 1 ...",
			"E> AUTHENTICATE PLAIN\n" + eveActsAsAl: "904 ...",
		} {
			s.runf("%s\nE> NICK x\nE> USER al/net 0 * :x\nE! ...#go...\nE<< %s\nE.cut", login, refusal)
		}

		_, err := s.bouncer.Networks.Add(storage.Network{User: "eve", Name: "net", URL: "irc://irc.test", Nick: "me"}, nil)
		s.ok(err)
		s.run("wait 0s").inChannel(legacyCaps, "bo").runf(`
			E> CAP REQ :%s
			E> PASS eve/net@A:hers
			E> NICK x
			E> USER al/net 0 * :x
			E> CAP END
			E> METADATA * SUB avatar soju.im/pinned
			E> METADATA *ALL SYNC
			E> CHATHISTORY LATEST #go * 10
			E> CHATHISTORY AROUND #go msgid=secret 10
			E> SEARCH text=secret
			E! ...secret...
			E! ...METADATA #go...
			E<< 770 ...
			E> CHATHISTORY TARGETS timestamp=%s timestamp=%s 10
			E> MARKREAD #go
			E< MARKREAD #go *
			E> METADATA #go GET soju.im/pinned
			E< 766 me #go soju.im/pinned ...
			E> BOUNCER LISTNETWORKS
			E< BOUNCER NETWORK 2 ...
			E> BOUNCER CHANGENETWORK 1 nickname=x
			E< FAIL BOUNCER INVALID_NETID ...
			E> BOUNCER DELNETWORK 1
			E< FAIL BOUNCER INVALID_NETID ...
			E> MARKREAD #go timestamp=%[3]s
			E> METADATA #go SET soju.im/pinned 0
			E> METADATA bo SET soju.im/blocked 1
			A!
			U!
			A> MARKREAD #go
			A< MARKREAD #go timestamp=%s
			A> METADATA #go GET soju.im/pinned
			A< 761 me #go soju.im/pinned * :1
		`, caps, second(0), second(9), second(1)).asks("SEARCH text=secret", "secret")
	})
}

// eveActsAsAl is a PLAIN response with eve's credentials and al/net as the identity to act as.
const eveActsAsAl = "E> AUTHENTICATE YWwvbmV0AGV2ZQBoZXJz"
