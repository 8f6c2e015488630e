package graph

import "strconv"

// Rank says whose word stands when two sources disagree of an entity: the higher's.
type Rank int

// The ranks, from the least trusted to the most.
const (
	RankOwners    Rank = 10 * (iota + 1) // names that a list of owners gives in passing
	RankObserved                         // what runs reported
	RankProse                            // documents and agents' instructions
	RankSettings                         // a client's list of servers
	RankInterface                        // descriptions of APIs and tools
	RankCatalog                          // a catalog of services
	RankOther                            // a source that Sextant does not know
	RankSchema                           // files that define tables
	RankDatabase                         // a running database
	RankModel                            // the project that builds a table
	RankWritten                          // what people wrote for Sextant
)

// sourceRanks has the sources that records may name when no reader vouches for
// them: those of an export, a backend or a store that kept no ranks.
var sourceRanks = map[string]Rank{
	"": RankWritten, "manual": RankWritten, "dbt": RankModel, "postgres": RankDatabase, "sql": RankSchema, "backstage": RankCatalog, "datahub": RankCatalog, "alerts": RankObserved,
	"openapi": RankInterface + 1, "mcp": RankInterface, "mcp-config": RankSettings, "agents": RankProse + 1, "markdown": RankProse,
	"openlineage": RankObserved, "codeowners": RankOwners,
}

const rankKey = "rank"

// RankOf returns the rank that an entity's Source has, unless its batch gives another.
func RankOf(source string) Rank {
	if rank, known := sourceRanks[source]; known {
		return rank
	}
	return RankOther
}

// State returns the state with which a batch gives this rank to all its entities, whatever their Source.
func (r Rank) State() State { return StateFor("", rankKey, strconv.Itoa(int(r))) }

func (g *Graph) rank(a Assertion) Rank {
	if text := g.OriginState(a.Stamp.Origin, rankKey); text != "" {
		rank, _ := strconv.Atoi(text) // State wrote it
		return Rank(rank)
	}
	return RankOf(a.Source)
}
