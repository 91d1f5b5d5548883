package push

// Restrict keeps all of a user's targets from reaching this machine or a private address.
func (s *Service) Restrict(user string) error {
	defer s.Refresh(user)
	return s.table.Update(user, func(targets map[string]Target) error {
		restrictAll(targets)
		return nil
	})
}

func restrictAll(targets map[string]Target) {
	for key, t := range targets {
		t.Restricted = true
		targets[key] = t
	}
}
