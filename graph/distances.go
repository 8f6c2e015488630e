package graph

// distances records where a walk has been, at a cost that follows the size of
// the walk and not of the graph: in a map until an array would be cheaper.
type distances struct {
	names  int // a bound above every ID
	sparse map[ID]int32
	dense  []int32
}

// denseShare is the share of the graph, as its inverse, from which a walk is large.
const denseShare = 128

// get returns one more than the distance, or 0.
func (d *distances) get(id ID) int32 {
	if int(id) < len(d.dense) {
		return d.dense[id]
	}
	return d.sparse[id]
}

func (d *distances) set(id ID, value int32) {
	if d.dense != nil {
		d.dense[id] = value
		return
	}
	if d.sparse[id] = value; len(d.sparse) > d.names/denseShare {
		d.dense = make([]int32, d.names)
		for id, value := range d.sparse {
			d.dense[id] = value
		}
		d.sparse = nil
	}
}

// order sorts a large level by ID, so that each pass over it reads memory in sequence.
func (d *distances) order(level []ID) {
	if len(level) <= d.names/denseShare {
		return
	}
	value, n := d.dense[level[0]], 0
	for id, v := range d.dense {
		if v == value {
			level[n] = ID(id)
			n++
		}
	}
}
