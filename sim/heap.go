package sim

// item is an element of a heap. It remembers its own position, counted from 1
// so that the zero value is in no heap.
type item[T comparable] interface {
	comparable
	before(T) bool
	position() *int
}

// heap is a binary min-heap with removal from the middle. container/heap would
// do, but its interface calls are a large share of the engine's running time.
type heap[T item[T]] []T

func (h *heap[T]) push(v T) {
	*h = append(*h, v)
	h.place(v, len(*h)-1)
}

// remove takes v out, if it is in.
func (h *heap[T]) remove(v T) {
	i := *v.position() - 1
	if i < 0 {
		return
	}
	*v.position() = 0
	var zero T
	end := len(*h) - 1
	last := (*h)[end]
	(*h)[end] = zero
	*h = (*h)[:end]
	if i < end {
		h.place(last, i)
	}
}

// place moves the gap at i to where v belongs, and puts v there.
func (h *heap[T]) place(v T, i int) {
	s := *h
	fill := func(from int) {
		s[i] = s[from]
		*s[i].position() = i + 1
		i = from
	}
	for i > 0 && v.before(s[(i-1)/2]) {
		fill((i - 1) / 2)
	}
	for child := 2*i + 1; child < len(s); child = 2*i + 1 {
		if child+1 < len(s) && s[child+1].before(s[child]) {
			child++
		}
		if !s[child].before(v) {
			break
		}
		fill(child)
	}
	s[i] = v
	*v.position() = i + 1
}
