package scenario

// Extend lets the run go on with s, which has the steps of its scenario and then more.
// Each message must have its id, and no new step may come before the run's present time.
func (r *Run) Extend(s *Scenario) { r.scenario = s }
