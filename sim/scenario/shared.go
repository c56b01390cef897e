package scenario

import "unsafe"

// An edit copies most steps as they are. Finding those lets the page check and
// write only the others, so that an edit costs little however long the scenario is.

// copies reports whether one step is a copy of the other. Steps cannot be compared
// with ==, and reflection takes as long as the work that this is to save.
func copies(a, b *Step) bool {
	type memory = [unsafe.Sizeof(Step{})]byte
	return *(*memory)(unsafe.Pointer(a)) == *(*memory)(unsafe.Pointer(b))
}

// shared counts the steps at the start and at the end that are copies of old ones.
func shared(old, steps []Step) (start, end int) {
	most := min(len(old), len(steps))
	for start < most && copies(&old[start], &steps[start]) {
		start++
	}
	for start+end < most && copies(&old[len(old)-1-end], &steps[len(steps)-1-end]) {
		end++
	}
	return start, end
}
