package app

import "context"

// DecodeLargestImage takes what the largest admitted image would, until done is called.
func (s *Service) DecodeLargestImage(ctx context.Context) (done func(), err error) {
	b := s.budget
	if err := b.large.Acquire(ctx, b.largeBytes); err != nil {
		return nil, err
	}
	return func() {
		b.memory.Release(b.largeBytes)
		b.large.Release(b.largeBytes)
	}, b.memory.Acquire(ctx, b.largeBytes)
}
