package platform

import (
	"context"
	"fmt"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/services/internal/transport"
)

const verifyTimeout = 5 * time.Second

// InternalDestination is a destination that the configuration lists as internal. Call Verify before
// each use.
type InternalDestination struct {
	contracts.Destination
	Via Platform

	declaredVerified bool // the configuration says that it is verified
}

// addInternal adds the destination for a role's notices. An empty role stands for the default
// destination.
func (s *Set) addInternal(file *settings.Settings, role string, in settings.Internal) error {
	key := "internal.channel"
	if role != "" {
		key = "internal.roles." + role + ".channel"
	}
	p := s.ByName[in.Platform]
	channel, problem := p.Limits.Channel.Clean(key, in.Channel)
	if problem != nil {
		return fmt.Errorf("%s: %s", file.Place(in.Line), problem.Detail)
	}
	destination := contracts.Destination{Platform: in.Platform, Channel: channel}
	s.InternalByRole[role] = InternalDestination{Destination: destination, Via: p, declaredVerified: in.Verified}
	return nil
}

// Verify reports whether the destination is private. If the provider can be asked, Verify asks it
// every time, whatever the configuration says.
func (in InternalDestination) Verify(ctx context.Context) (bool, error) {
	verifier, ok := in.Via.Transport.(transport.Verifier)
	if !ok {
		return in.declaredVerified, nil
	}
	ctx, cancel := context.WithTimeout(ctx, verifyTimeout)
	defer cancel()
	private, err := verifier.Private(ctx, in.Channel)
	return private && err == nil, err
}

// VerifyInternal verifies the default internal destination.
func (s *Set) VerifyInternal(ctx context.Context) (bool, error) {
	return s.InternalByRole[""].Verify(ctx)
}
