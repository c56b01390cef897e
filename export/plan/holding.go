package plan

// holding is the deliveries that one client's consumers have yet to settle.
type holding struct {
	tags   []uint64 // rising; of those after the first, some may be settled
	sights map[uint64]Sight
}

func (h *holding) add(s Sight) {
	h.tags, h.sights[s.DeliveryTag] = append(h.tags, s.DeliveryTag), s
}

func (h *holding) isOldest(tag uint64) bool { return len(h.tags) > 0 && h.tags[0] == tag }

func (h *holding) settle(tag uint64, multiple bool) {
	delete(h.sights, tag)
	for ; len(h.tags) > 0; h.tags = h.tags[1:] {
		first := h.tags[0]
		if _, held := h.sights[first]; held && (!multiple || tag != 0 && first > tag) {
			return
		}
		delete(h.sights, first)
	}
}

// list returns them oldest first.
func (h *holding) list() (sights []Sight) {
	for _, tag := range h.tags {
		if s, held := h.sights[tag]; held {
			sights = append(sights, s)
		}
	}
	return sights
}
