package access_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	h "example.com/bothy/services/server/test/harness"
)

func TestLease_AChangeOfRightsBindsOnAnotherNodeWithTheNextRequest(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	node := w.Node()
	// Each change begins while the other node has a new lease on the old rights.
	renew := func() {
		_, err := node.Permissions.Pin(t.Context())
		require.NoError(t, err)
	}
	for i := range 10 {
		robin := w.AddUser(fmt.Sprint("robin", i)).On(node)
		robin.Send(w.Main, h.Text("not yet")).Missing()
		renew()
		grant := w.Grant(robin, w.Support, api.LevelWrite)
		robin.Send(w.Main, h.Text("granted")).Is(http.StatusCreated)
		renew()
		w.Revoke(grant)
		robin.Send(w.Main, h.Text("revoked")).Missing()
		renew()
		w.Owner.Post(nil, "/users/%s/disable", robin.ID).OK()
		robin.Get("/me").Is(http.StatusUnauthorized)
	}
}

// Jobs and commands on the host raise the version in a plain unit of work, as this test does.
func TestLease_HasEndedWhenAUnitThatRaisedTheVersionReturns(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	node := w.Node()
	errAnswerLost := errors.New("the answer to the commit was lost")
	for _, outcome := range []error{nil, errAnswerLost} {
		for range 10 {
			var before authorize.Versions
			err := w.DB.Run(t.Context(), func(ctx context.Context) (err error) {
				require.NoError(t, w.Permissions.Raise(ctx))
				leased, err := node.Permissions.Pin(t.Context())
				require.NoError(t, err)
				before = authorize.VersionOf(leased)
				if outcome != nil {
					_, err = w.DB.Exec(ctx, "COMMIT")
					require.NoError(t, err)
				}
				return outcome
			})
			require.ErrorIs(t, err, outcome)
			pinned, err := node.Permissions.PinLeased(t.Context())
			require.NoError(t, err)
			assert.Greater(t, authorize.VersionOf(pinned).Permission, before.Permission)
		}
	}
}

func TestLease_RequestsShareOneReadOfTheVersion(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	began := time.Now()
	reads := w.CountQueries("RenewLease", func() {
		for range 100 {
			w.Alex.Get("/me").OK()
		}
	})
	// The bound holds at any speed: two reads begin at least a lease apart.
	assert.LessOrEqual(t, reads, int(time.Since(began)/authorize.Lease)+1)
	assert.Positive(t, reads)
}
