package simulator

import (
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

const username = "sim"

// A person is a simulated member or a client.
type person struct {
	nick, realname, away string
	prefixes             string // in Channel
	simulated            bool
	profile              map[string]string
	channels             map[string]bool // by folded name
}

func (p *person) from(command string, params ...string) ircmsg.Message {
	return wire.From(p.nick+"!"+username+"@"+host, command, params...)
}

// fold applies the CASEMAPPING that the server announces.
func fold(name string) string { return ircstate.ASCII.Fold(name) }

var (
	adjectives = strings.Fields(`amber azure bold breezy brisk calm cobalt coral cosy dapper dusky eager fuzzy gentle
		golden hazel indigo jolly keen lilac lunar mellow misty mossy nimble olive plucky quiet rusty sleepy snowy
		sunny tidy umber velvet witty woolly zesty`)
	animals = strings.Fields(`otter badger heron lynx newt puffin quokka wombat gecko marten ibis koala lemur moth
		narwhal owl panda raven seal tapir vole walrus yak zebra finch hare crane dingo egret ferret`)
	titles  = []string{"Captain", "Professor", "Admiral", "Little", "Doctor", "Just a", "The Other"}
	emoji   = strings.Fields("🌿 🌙 🍋 🚀 🐾 🌊 🎈 🍄")
	foreign = []string{"月のうさぎ", "ねむい雲", "小云朵", "竹林熊猫", "졸린 수달", "Сонный ёж", "Тихий кит", "Μικρή Αλεπού", "Crème Brûlée"}
	status  = []string{"brewing tea", "reading by the window", "out among the ferns", "compiling", "counting clouds"}
)

func pick[T any](r *rand.Rand, list []T) T { return list[r.IntN(len(list))] }

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func (s *Server) populate() {
	r := s.rand
	pairs := r.Perm(len(adjectives) * len(animals))
	for i := range s.opts.Members {
		pair := pairs[i%len(pairs)]
		adjective, animal := adjectives[pair/len(animals)], animals[pair%len(animals)]
		p := &person{
			nick: adjective + "_" + animal, realname: "A simulated " + animal,
			simulated: true, channels: map[string]bool{Channel: true},
		}
		if round := i / len(pairs); round > 0 {
			p.nick += strconv.Itoa(round + 1)
		}
		if i < 10 {
			p.prefixes = [10]string{"@+", "", "+", "@", "", "+", "", "@", "+", "+"}[i]
		}
		if i%8 == 7 {
			p.away = pick(r, status)
		}
		if i%10 != 9 {
			p.profile = newProfile(r, p.nick, capital(adjective), capital(animal))
		}
		s.members, s.people[p.nick] = append(s.members, p), p
	}
}

func newProfile(r *rand.Rand, nick, adjective, animal string) map[string]string {
	profile := map[string]string{
		metadata.Avatar: avatarPrefix + nick + ".png",
		metadata.DisplayName: pick(r, []string{
			adjective + " " + animal,
			adjective + " " + animal + " " + pick(r, emoji),
			animal + " the " + adjective,
			pick(r, titles) + " " + animal,
			pick(r, titles) + " " + animal + " " + pick(r, emoji),
			pick(r, foreign),
		}),
	}
	if r.IntN(3) == 0 {
		profile["status"] = pick(r, status)
	}
	if r.IntN(3) == 0 {
		profile["pronouns"] = pick(r, []string{"they/them", "she/her", "he/him"})
	}
	return profile
}
