// Package heap is a priority queue whose items can be removed.
package heap

// Item is an element of a heap. It remembers its own position, counted from 1
// so that the zero value is in no heap.
type Item[T comparable] interface {
	comparable
	Before(T) bool
	Index() *int
}

// Heap is a binary min-heap with removal from the middle. container/heap would
// do, but its interface calls are a large share of the engine's running time.
type Heap[T Item[T]] []T

// Push adds v, which must be in no heap.
func (h *Heap[T]) Push(v T) {
	*h = append(*h, v)
	h.place(v, len(*h)-1)
}

// Remove takes v out, if it is in.
func (h *Heap[T]) Remove(v T) {
	i := *v.Index() - 1
	if i < 0 {
		return
	}
	*v.Index() = 0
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
func (h *Heap[T]) place(v T, i int) {
	s := *h
	fill := func(from int) {
		s[i] = s[from]
		*s[i].Index() = i + 1
		i = from
	}
	for i > 0 && v.Before(s[(i-1)/2]) {
		fill((i - 1) / 2)
	}
	for child := 2*i + 1; child < len(s); child = 2*i + 1 {
		if child+1 < len(s) && s[child+1].Before(s[child]) {
			child++
		}
		if !s[child].Before(v) {
			break
		}
		fill(child)
	}
	s[i] = v
	*v.Index() = i + 1
}
