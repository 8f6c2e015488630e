package apishape

// Signatures is the shape of a SQL function or procedure: the parameters of each of its overloads.
type Signatures [][]Parameter

// Parameter is one that a caller of a SQL routine gives. It may have no name.
type Parameter struct {
	Name     string `json:"name,omitempty"`
	Type     string `json:"type"`
	Optional bool   `json:"optional,omitempty"`
}
