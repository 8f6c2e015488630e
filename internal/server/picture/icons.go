package picture

// Icon is how a type of entity is marked.
type Icon struct {
	// Hue is a class of [Style] that colours it.
	Hue string
	// Path is drawn with a pen, in a square of 16.
	Path string
}

const (
	grid   = "M2.5 3h11v10h-11zM2.5 6.5h11M6.5 6.5V13"
	cube   = "M8 2l5.5 3v6L8 14l-5.5-3V5zM2.5 5L8 8l5.5-3M8 8v6"
	braces = "M6 2.5C3 2.5 5.5 8 2.5 8 5.5 8 3 13.5 6 13.5M10 2.5c3 0 .5 5.5 3.5 5.5-3 0-.5 5.5-3.5 5.5"
	sheet  = "M3.5 2h6l3 3v9h-9zM6 8h4M6 11h4"
	people = "M8 8a2.6 2.6 0 100-5.2A2.6 2.6 0 008 8zM3 13.5c.5-2.4 2.5-3.3 5-3.3s4.5.9 5 3.3"
	rack   = "M2.5 3h11v4h-11zM2.5 9h11v4h-11zM5 5h.1M5 11h.1"
	spark  = "M8 2l1.5 4.5L14 8l-4.5 1.5L8 14 6.5 9.5 2 8l4.5-1.5z"
)

var icons = map[string]Icon{
	"table":          {"blue", grid},
	"column":         {"blue", "M5.5 2.5h5v11h-5zM5.5 6h5"},
	"database":       {"blue", "M3 4c0-2.4 10-2.4 10 0S3 6.4 3 4v8c0 2.4 10 2.4 10 0V4M3 8c0 2.4 10 2.4 10 0"},
	"topic":          {"teal", "M2 4.5h8M2 8h12M2 11.5h8M11.5 5.5L14 8l-2.5 2.5"},
	"job":            {"violet", "M5 3l8 5-8 5z"},
	"chain":          {"violet", "M2.5 4l4 4-4 4M9 4l4 4-4 4"},
	"dashboard":      {"pink", "M3.5 13V8.5M8 13V3M12.5 13V6"},
	"metric":         {"pink", "M2 11.5l4-4.5 3 3 5-6M10.5 4H14v3.5"},
	"semantic_model": {"pink", "M8 2.5l6 3.2-6 3.2-6-3.2zM2 10l6 3.3 6-3.3"},
	"ml_model":       {"violet", spark},
	"agent":          {"violet", spark},
	"service":        {"green", cube},
	"backend":        {"green", rack},
	"api":            {"teal", braces},
	"schema":         {"teal", braces},
	"operation":      {"teal", "M2.5 5.5h11L11 3M13.5 10.5h-11L5 13"},
	"tool":           {"teal", "M9 2L3.5 9H8l-1 5 5.5-7H8z"},
	"skill":          {"green", sheet},
	"rule":           {"green", sheet},
	"alert":          {"pink", "M4 11.5V7a4 4 0 018 0v4.5l1 1H3zM7 14h2"},
	"file":           {"grey", sheet},
	"document":       {"grey", sheet},
	"query":          {"blue", sheet},
	"macro":          {"violet", braces},
	"test":           {"grey", "M3 8.5l3.5 3.5L13 4.5"},
	"policy":         {"grey", "M8 2l5 2v4c0 3-2.2 5-5 6-2.8-1-5-3-5-6V4z"},
	"team":           {"grey", people},
	"person":         {"grey", people},
}

// IconOf returns a type's icon. Types are open, so most have a plain one.
func IconOf(typ string) Icon {
	if icon, ok := icons[typ]; ok {
		return icon
	}
	return Icon{"grey", "M8 2.5L13.5 8 8 13.5 2.5 8z"}
}
