package keywords

import (
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

var (
	stop = set(`a about above after again all also am an and any are as at be because been before being below between both
		but by can could d did do does doing during each few for from further had has have having he her here hers him his
		how i if in into is it its just ll m me might more most must my no nor not of off on once only or other our ours
		out over own please re s same shall she should so some such t than that the their theirs them then there these they
		this those through to too under until up us ve very was we were what when where whether which while who whom whose
		why will with would you your yours`)

	asking = set(`able assist broken debug describe explain fail failed failing find fix get give help investigate know
		like list look looking many much need own owner owns provide return show something stale tell thing understand use using want
		wrong`)
)

// Stop reports whether a word only holds a sentence together.
func Stop(word string) bool { return stop[word] }

// Asking reports whether a word more often says what the asker wants done than
// what it is to be done to.
func Asking(word string) bool { return asking[word] }

// Stem returns what the forms of an English word have in common.
func Stem(word string) string {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// Root returns a prefix of the words that have this stem. Stemming rewrites
// some last letters: "study" and "studies" become "studi", "making" "make".
func Root(stem string) string {
	if n := len(stem) - 1; n >= 3 && (stem[n] == 'i' || stem[n] == 'e') {
		return stem[:n]
	}
	return stem
}

func set(list string) map[string]bool {
	s := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		s[word] = true
	}
	return s
}

// Stems lists the stems of a text's words in order, without those that only hold a sentence together.
func Stems(text string) (stems []string) {
	for w := range Split(text) {
		if !Stop(w.Text) {
			stems = append(stems, Stem(w.Text))
		}
	}
	return stems
}
