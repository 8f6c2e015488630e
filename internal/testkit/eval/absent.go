package eval

// Nonsense is queries that mean nothing.
var Nonsense = []string{
	"zzqxv", "asdfghjkl", "qwrtp xkcdv", "blorptang frizzlewump", "xyzzy plugh", "fnord_wibble_snork", "kjh34 98sdf", "glarbnok",
	"zxcvbn qwerty", "florbix_quantle", "wuzzle the snorfblat", "vrexomandril", "jjjjjjjj", "plonkZarbQuux", "ooga booga",
	"nonexistent_zzz_thing", "lorem ipsum dolor sit amet", "thrumbo gribble wax", "xq7 zk9 vv2", "mimsy borogoves",
}

// Absent is queries about subjects that a company's data platform does not
// cover. They are model-labelled, and a large public set may touch a few.
var Absent = []string{
	"chocolate cake recipe", "quantum chromodynamics", "medieval falconry", "volcanic eruption in Iceland", "giraffe",
	"how do I knit a wool sweater", "migration of emperor penguins", "photosynthesis in algae", "sourdough starter hydration",
	"who painted the Sistine Chapel ceiling", "tuning a harpsichord", "symptoms of appendicitis", "moons of Jupiter",
	"beekeeping in winter", "why is my cat sneezing", "origami crane folding", "Byzantine mosaics", "tectonic plates",
	"how to replace a bicycle chain", "what is the boiling point of mercury", "saxophone", "dinosaur fossils", "coral reef bleaching",
	"pruning apple trees in spring", "mitochondrial DNA inheritance", "what did the Vikings eat", "glassblowing furnace temperature",
	"is a tomato a fruit or a vegetable", "igloo", "meaning of Sanskrit mantras", "how long should I boil an egg", "submarine periscope",
	"Which table has telescope mirror calibrations?", "wind turbine blade vibration", "veterinary vaccination of llamas",
	"glacier thickness measurements", "why is the lighthouse lamp flickering", "hieroglyph", "soil acidity of vineyards",
	"who owns the asteroid mining dashboard",
}
