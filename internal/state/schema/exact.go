package schema

// ExactField is the part of the type's exact form that holds the field with that index.
func (t *Type) ExactField(exact []int32, index int) []int32 {
	end := t.ExactWords
	if index+1 < len(t.Fields) {
		end = t.Fields[index+1].exact
	}
	return exact[t.Fields[index].exact:end]
}
