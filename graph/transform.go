package graph

// Transform says what a reader does with a column, as [KeyTransform] holds it on an edge that feeds.
type Transform string

// A column is copied, renamed or computed into another, or it filters, joins or groups the rows.
const (
	TransformCopied   Transform = "copied"
	TransformRenamed  Transform = "renamed"
	TransformComputed Transform = "computed"
	TransformFilter   Transform = "filter"
	TransformJoin     Transform = "join"
	TransformGroup    Transform = "group"
)

// KeepsValues reports whether the column that is fed has the very values of the one that feeds it.
func (t Transform) KeepsValues() bool { return t == TransformCopied || t == TransformRenamed }
