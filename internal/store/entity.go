package store

// Entity names an entity: its index in the low 32 bits, and in the high 32 a
// generation that tells the successive users of that index apart. Generations
// start at 1 and skip 0 when they wrap, so the zero Entity means "none".
type Entity uint64

// MakeEntity joins an index and a generation.
func MakeEntity(index, generation uint32) Entity {
	return Entity(generation)<<32 | Entity(index)
}

// Index is unique among the living entities of a world.
func (e Entity) Index() uint32 { return uint32(e) }

// Generation counts the uses of the entity's index.
func (e Entity) Generation() uint32 { return uint32(e >> 32) }

// slot says where the entity with a given index lives.
type slot struct {
	table      *Table // nil while the index is unused
	row        uint32
	generation uint32 // of the current or, while unused, the last entity
	listed     bool   // the index is in the free list
}

// directory hands out ids and maps them to rows.
type directory struct {
	slots    []slot
	free     []uint32 // a stack; claim may since have taken some of these
	fresh    uint32   // the lowest index that allocate has not yet tried
	reserved uint32
	alive    int
}

// find returns the slot of a living entity, or nil.
func (d *directory) find(e Entity) *slot {
	if i := uint(e.Index()); i < uint(len(d.slots)) {
		if s := &d.slots[i]; s.generation == e.Generation() && s.table != nil {
			return s
		}
	}
	return nil
}

// at returns the slot of an index, growing the directory to hold it.
func (d *directory) at(index uint32) *slot {
	for uint(len(d.slots)) <= uint(index) {
		d.slots = append(d.slots, slot{})
	}
	return &d.slots[index]
}

// allocate returns a new id. The caller must place it in a table.
func (d *directory) allocate() Entity {
	for {
		index := d.nextCandidate()
		if s := d.at(index); s.table == nil {
			e := MakeEntity(index, max(s.generation+1, 1))
			d.claim(e)
			return e
		}
	}
}

// nextCandidate prefers freed indexes, so that indexes stay dense.
func (d *directory) nextCandidate() uint32 {
	if last := len(d.free) - 1; last >= 0 {
		index := d.free[last]
		d.free = d.free[:last]
		d.slots[index].listed = false
		return index
	}
	d.fresh++
	return d.fresh - 1
}

// claim takes an unused index for e. The caller must place e in a table.
func (d *directory) claim(e Entity) {
	d.at(e.Index()).generation = e.Generation()
	d.alive++
}

// release ends an id. An index is listed at most once, which bounds the free
// list of a world that only mirrors ids and so never draws from it.
func (d *directory) release(e Entity) {
	s := &d.slots[e.Index()]
	s.table = nil
	d.alive--
	if !s.listed && e.Index() >= d.reserved {
		s.listed = true
		d.free = append(d.free, e.Index())
	}
}

// eachSince visits the ids that d has handed out and an earlier copy of it had not.
func (d *directory) eachSince(earlier *directory, visit func(Entity)) {
	for index, s := range d.slots {
		var was uint32
		if index < len(earlier.slots) {
			was = earlier.slots[index].generation
		}
		for generation := s.generation; generation > was; generation-- {
			visit(MakeEntity(uint32(index), generation))
		}
	}
}

// copyFrom makes d equal to src, reusing d's buffers.
func (d *directory) copyFrom(src *directory) {
	d.slots, d.free = append(d.slots[:0], src.slots...), append(d.free[:0], src.free...)
	d.fresh, d.reserved, d.alive = src.fresh, src.reserved, src.alive
}
