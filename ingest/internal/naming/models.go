package naming

import "strings"

// Fold makes one name of the spellings that code gives a model or a field: OrderItem, orderItem and order_item.
func Fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// Model returns the alias that a table has for a class or constant which stands for it in code.
func Model(name string) string { return "model:" + Fold(name) }

// plurals are endings with their singulars, in the order in which they are tried.
var plurals = [][2]string{
	{"people", "person"}, {"children", "child"}, {"women", "woman"}, {"series", "series"}, {"species", "species"}, {"news", "news"},
	{"movies", "movie"}, {"cookies", "cookie"}, {"caches", "cache"}, {"statuses", "status"}, {"aliases", "alias"}, {"buses", "bus"},
	{"analyses", "analysis"}, {"indices", "index"}, {"matrices", "matrix"}, {"quizzes", "quiz"}, {"lves", "lf"},
	{"ies", "y"}, {"sses", "ss"}, {"shes", "sh"}, {"ches", "ch"}, {"xes", "x"}, {"ss", "ss"}, {"tus", "tus"}, {"s", ""},
}

// Singular returns the singular of an English name in lower case, as Rails would for nearly all tables.
func Singular(name string) string {
	for _, p := range plurals {
		if stem, ok := strings.CutSuffix(name, p[0]); ok {
			return stem + p[1]
		}
	}
	return name
}
