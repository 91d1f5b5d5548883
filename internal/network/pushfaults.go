package network

import "example.com/sluice/internal/network/notices"

const pushNotice notices.Kind = "push"

// ReportPushFault tells the user, once, that pushes to a subscription or webhook are failing.
func (n Locked) ReportPushFault(target, text string) {
	n.notices.Raise(n.bot(), pushNotice, target, "", text)
}

// ClearPushFault ends that fault, if there is one, and tells text unless that is empty.
func (n Locked) ClearPushFault(target, text string) {
	n.notices.Clear(n.bot(), pushNotice, target, text)
}
